// Follows what happens to jobs and nodes, to count it and to announce it.
#pragma once

#include <tuple>
#include <vector>

#include "core/census.h"
#include "core/journal.h"
#include "core/state.h"
#include "wire/figures.h"

namespace sluice::core {

struct Activity {
  Census census;
  wire::JobFlow since_start;
  wire::JobFlow since_reset;
  Journal journal;
  RecentValues<Journal::OfNode> recent_standings;  // A busy node goes round the same few.

  // The record that a change has just taken out of the indexes.
  struct {
    JobKey key = JobKey::None;
    JobState state = JobState::Pending;
    JobState shown = JobState::Pending;
  } changing;
  // Since the last batch.
  std::vector<std::tuple<JobKey, std::uint32_t, CohortPtr>> announced_jobs;  // With the tasks that were told.
  std::vector<NodeIndex> touched_nodes;
  std::vector<bool> is_touched;
};

// JobTable's observer.
void observe_job(State& state, const JobRecord& job, bool present);
void note_submitted(State& state, const JobRecord& job);
void note_forgotten(State& state, const JobRecord& job);
// Its state may have changed. It is looked at once, with the next batch.
void touch_node(State& state, NodeIndex index);
void touch_reserved_nodes(State& state);
void announce(State& state, wire::NoticeKind kind);

// Completes State::batch, and its events.
void close_activity(State& state);
// From now on, events are kept. `stream` is not 0.
void open_journal(State& state, std::uint64_t stream);

}  // namespace sluice::core
