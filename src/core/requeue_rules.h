// When a job that has ended by itself gets another attempt.
#pragma once

#include "core/attempts.h"

namespace sluice::core {

void note_stage_failures(State& state, Job& job, const Node& node, const AttemptEnded& report);
// Ends an active job as `ending` says, or requeues it if the site's rules ask for that.
void end_as_reported(State& state, Job& job, Ending ending, const AttemptEnded& report);

}  // namespace sluice::core
