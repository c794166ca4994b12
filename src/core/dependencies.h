// A term is settled in the dependent's own record when the job that it names starts or finishes, so that job can then
// leave the queue.
#pragma once

#include "core/recalled.h"
#include "core/state.h"

namespace sluice::core {

// The ids in a dependency expression whose records have, wholly or partly, left the queue. The caller looks them up in
// history, and keeps State::forgetting paused until it has used them.
std::vector<JobId> ids_to_recall(State& state, std::string_view expression);

// Parses an expression, and checks that its jobs exist and that none of them waits for `dependent`, which has
// only those tasks of an array that are to get the terms.
Result<Dependencies> prepare_dependencies(State& state, std::string_view expression, const Recalled& recalled,
                                          const JobRecord* dependent = nullptr);
// For a job that has just been given its terms: settles those that have been decided already.
void catch_up_dependencies(State& state, Job& job, const Recalled& recalled);

struct DependencyVerdict {
  Reason reason = Reason::None;  // Or Dependency, or DependencyNeverSatisfied.
  Instant wake_time = 0;
};
DependencyVerdict settle_dependencies(State& state, Job& job, const Recalled& recalled = {});

// When a job has started or finished.
void wake_dependents(State& state, const JobRecord& job);
// When a job no longer stands before others of its owner and name.
void wake_namesake(State& state, const JobRecord& job);
// Before a job leaves the queue.
void pass_on_outcome(State& state, const JobRecord& job);

}  // namespace sluice::core
