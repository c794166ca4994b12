#include "core/activity.h"

#include <algorithm>
#include <boost/pfr/ops_fields.hpp>
#include <functional>

#include "core/mcs.h"
#include "core/node_figures.h"
#include "core/sent_records.h"

namespace sluice::core {
namespace {

using wire::NoticeKind;

void count(State& state, auto add) {
  add(state.activity->since_start);
  add(state.activity->since_reset);
}

void count_start(State& state, const JobRecord& job) {
  const bool backfilled = job.started_by == StartedBy::Backfill;
  const Seconds wait = std::max<Seconds>(job.start_time - std::max(job.eligible_time, job.submit_time), 0);
  count(state, [&](wire::JobFlow& flow) {
    ++flow.started;
    flow.backfilled += backfilled ? 1 : 0;
    flow.backfilled_components += backfilled && job.het ? 1 : 0;
    flow.waits.add(wire::kWaitBounds, wait);
  });
}

void count_end(State& state, const JobRecord& job) {
  count(state, [&](wire::JobFlow& flow) {
    flow.ended.add(job.state, task_count(job));
    flow.failed_launches += job.state == JobState::Failed && job.reason == Reason::JobLaunchFailure ? 1 : 0;
  });
}

void add_entry(State& state, NoticeKind kind, decltype(Journal::Entry::subject) subject) {
  state.activity->journal.add({static_cast<std::uint32_t>(state.now), kind, std::move(subject)});
}

void announce_job(State& state, NoticeKind kind, const JobRecord& job, JobState previous) {
  auto& activity = *state.activity;
  if (!activity.journal.is_open()) return;
  wire::JobChange change{.id = job.id,
                         .tasks = task_count(job),
                         .exit_code = static_cast<std::uint16_t>(job.exit.code),
                         .signal = static_cast<std::uint8_t>(job.exit.signal),
                         .state = shown_state(job),
                         .previous_state = previous,
                         .reason = job.reason};
  if (job.het) {
    change.het_leader = job.het->leader;
    change.part = job.het->offset;
  } else if (job.array) {
    change.array_id = job.array->id;
    if (job.array->tasks.single()) change.part = job.array->tasks.front();
  }
  const auto& cohort = activity.census.cohort_of(job);
  add_entry(state, kind, Journal::OfJob{change, cohort});
  if (kind != NoticeKind::JobUpdated) activity.announced_jobs.emplace_back(job.key, change.tasks, cohort);
}

void touch_nodes_of(State& state, const JobRecord& job) {
  // Only these two need to know of each job's start and end.
  if (!state.activity->journal.is_open() && state.config->gres_layouts.size() == 1) return;
  for (const auto& share : job.allocation.shares) {
    if (const auto index = find_node(*state.config, share.node)) touch_node(state, *index);
  }
}

// Taking or giving back a CPU is no news, unless it is the first or the last.
std::size_t hash_of(const wire::NodeStanding& node) {
  std::size_t hash = std::hash<std::string>{}(node.reason);
  for (const bool flag :
       {node.down, node.drain, node.fail, node.future, node.registered, node.responding, node.completing,
        node.invalid_registration, node.reserved, node.maintenance, node.reboot_requested, node.reboot_issued,
        node.allocated_cpus != 0, node.allocated_cpus >= node.effective_cpus}) {
    hash = hash * 2 + (flag ? 1 : 0);
  }
  return hash * 16 + static_cast<std::size_t>(node.power) * 4 + static_cast<std::size_t>(node.wants_down);
}

void announce_node(State& state, Node& node) {
  auto standing = standing_of(state, node);
  const auto hash = hash_of(standing);
  if (std::exchange(node.announced, hash) == hash) return;
  const auto full_hash = boost::pfr::hash_fields(standing);
  const auto equal = [](const Journal::OfNode& a, const Journal::OfNode& b) {
    return boost::pfr::eq_fields(a.standing, b.standing) && a.mcs_label == b.mcs_label;
  };
  add_entry(state, NoticeKind::NodeState,
            state.activity->recent_standings.share({std::move(standing), label_of(state, node)}, full_hash, equal));
}

// A job is often changed several times on its way to a commit, and that is one event.
void announce_updates(State& state) {
  auto announced = std::exchange(state.activity->announced_jobs, {});
  std::ranges::sort(announced);
  for (const auto& job : state.batch.jobs) {
    const std::tuple present(job->key, task_count(*job), state.activity->census.cohort_of(*job));
    if (std::ranges::binary_search(announced, present)) continue;
    announce_job(state, NoticeKind::JobUpdated, *job, shown_state(*job));
  }
}

}  // namespace

void observe_job(State& state, const JobRecord& job, bool present) {
  auto& activity = *state.activity;
  activity.census.note(job, present);
  if (!present) {
    activity.changing = {job.key, job.state, shown_state(job)};
    return;
  }
  const auto before = std::exchange(activity.changing, {});
  if (before.key != job.key) return;
  if (!state.config->several_clusters.external_hosts.empty() && is_finished(job)) note_unsent(state, job);
  if (before.state == JobState::Pending && is_active(job.state)) count_start(state, job);
  if (!is_over(before.state) && is_over(job.state)) count_end(state, job);
  if (before.shown == shown_state(job)) return;
  announce_job(state, NoticeKind::JobState, job, before.shown);
  touch_nodes_of(state, job);
}

void note_submitted(State& state, const JobRecord& job) {
  count(state, [&](wire::JobFlow& flow) { flow.submitted += task_count(job); });
  announce_job(state, NoticeKind::JobSubmitted, job, shown_state(job));
}

void note_forgotten(State& state, const JobRecord& job) {
  announce_job(state, NoticeKind::JobForgotten, job, shown_state(job));
}

void touch_node(State& state, NodeIndex index) {
  auto& activity = *state.activity;
  if (index >= activity.is_touched.size()) activity.is_touched.resize(index + 1);
  if (activity.is_touched[index]) return;
  activity.is_touched[index] = true;
  activity.touched_nodes.push_back(index);
}

void touch_reserved_nodes(State& state) {
  if (!state.activity->journal.is_open()) return;
  const auto& by_node = state.reservations.by_node;
  for (NodeIndex index = 0; index < by_node.size(); ++index) {
    if (by_node[index] != nullptr) touch_node(state, index);
  }
}

void announce(State& state, NoticeKind kind) {
  if (state.activity->journal.is_open()) add_entry(state, kind, {});
}

void close_activity(State& state) {
  auto& activity = *state.activity;
  if (activity.journal.is_open()) announce_updates(state);
  if (state.batch.reservations) announce(state, NoticeKind::ReservationsChanged);
  for (const auto index : activity.touched_nodes) {
    activity.is_touched[index] = false;
    if (index >= state.nodes.size()) continue;
    update_tally(state, state.nodes[index]);
    if (activity.journal.is_open()) announce_node(state, state.nodes[index]);
  }
  activity.touched_nodes.clear();
}

void open_journal(State& state, std::uint64_t stream) {
  state.activity->journal.open(stream);
  for (auto& node : state.nodes) node.announced = hash_of(standing_of(state, node));
}

}  // namespace sluice::core
