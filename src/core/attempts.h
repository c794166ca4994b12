// An attempt's life: it starts, ends, waits until its nodes are clear, and then the job finishes or is requeued.
#pragma once

#include "core/state.h"

namespace sluice::core {

inline const std::string& batch_node(const JobRecord& job) {
  return job.allocation.shares[job.allocation.batch_share].node;
}

void start_job(State& state, const scheduler::Start& start);
void order_launch(State& state, Job& job, std::uint32_t share);

struct Ending {
  JobState state = JobState::Completed;
  Reason reason = Reason::None;
  EndCause cause = EndCause::Finished;
  bool kill_at_once = false;
  std::optional<UserId> cancelled_by;
  const Node* already_clear = nullptr;  // The node whose report ends it.
  Instant time = 0;                     // When that node saw it end, which may be long before it could say so.
  bool requeue = false;
};

// For a job that is pending, active or about to be requeued. Only an active component can end without the others.
void end_job(State& state, Job& job, const Ending& ending);
// The node has no more processes of an attempt that is over, or is no longer waited for.
void clear_node(State& state, Job& job, const Node& node);
// Takes a node from an active job that goes on without it.
void drop_share(State& state, Job& job, std::string_view node, EndCause cause);
// After that. The nodes that do not manage its steps need only know whom they may still serve.
void tell_later_nodes_of_loss(State& state, Job& job);
JobPtr node_list_of(const JobRecord& job);
// For a stored attempt with nodes that the configuration no longer has.
void abandon_missing_nodes(State& state, Job& job);
// For an active job that has lost a node.
void fail_with_node(State& state, Job& job);
// For a job that has started or is over, with all of its components.
void requeue_job(State& state, Job& job);
void requeue_job(State& state, Job& job, const Ending& ending);
void archive_attempt(State& state, const JobRecord& job);

// Why a node must stop an attempt that is over.
// A node's word on when it ended may come late, or from a clock that is behind. It undoes nothing that the record has.
Instant earliest_end(const JobRecord& job);
EndCause end_cause_of(const JobRecord& job);
bool may_requeue(const State& state, const JobRecord& job);

}  // namespace sluice::core
