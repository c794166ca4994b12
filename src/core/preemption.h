// Carries out what the scheduler asks of running jobs: preempting, suspending and resuming them.
#pragma once

#include "core/state.h"

namespace sluice::core {

void intervene(State& state, const scheduler::Intervention& intervention);
// For an active job that was chosen as a victim, when its grace time is over or it has ended by itself.
void finish_preemption(State& state, Job& job, const Node* already_clear = nullptr);
// One of its nodes is about to be taken away. A job with a --signal gets that, and so long to end.
void preempt_with_node(State& state, Job& job, Seconds grace);

enum class Suspension : std::uint8_t { None, ByAdmin, ForTurn };
// For an active job.
void set_suspension(State& state, Job& job, Suspension suspension);

// After a restart, idle nodes may still be on their way back, so no job is preempted until they are or time is up.
// If victims are still ending, none starts either, lest it take the room that was being kept.
void await_returning_nodes(State& state, bool has_victims);
void check_returning_nodes(State& state);

}  // namespace sluice::core
