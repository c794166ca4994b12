// When a job that has ended by itself gets another attempt.
#pragma once

#include "core/attempts.h"

namespace sluice::core {

void note_stage_failures(State& state, Job& job, const Node& node, const AttemptEnded& report);
// Ends an active job as `ending` says, or requeues it if the site's rules ask for that.
void end_as_reported(State& state, Job& job, Ending ending, const AttemptEnded& report);

// What an attempt hands on to the next.
struct Succession {
  Instant begin = 0;
  Hold hold = Hold::None;
  std::uint32_t marks = 0;
  std::string failure;
};
Succession succession_of(State& state, const JobRecord& last);

}  // namespace sluice::core
