#include "core/attempts.h"

#include <algorithm>

#include "base/hostlist.h"
#include "core/activity.h"
#include "core/buffers.h"
#include "core/care.h"
#include "core/cron.h"
#include "core/dependencies.h"
#include "core/events.h"
#include "core/gates.h"
#include "core/identity.h"
#include "core/job_hooks.h"
#include "core/nodes.h"
#include "core/partitions.h"
#include "core/power.h"
#include "core/priority.h"
#include "core/requeue_rules.h"
#include "core/review.h"
#include "core/steps.h"
#include "model/job_marks.h"
#include "model/job_tres.h"

namespace sluice::core {
namespace {

const std::string& default_binding(State& state, const Allocation& allocation, const PartitionConfig& partition) {
  const auto binding_of = [&](const NodeShare& share) -> auto& {
    return state.config->nodes[state.index_of(*state.find_node(share.node))].cpu_bind;
  };
  if (allocation.shares.empty()) return partition.cpu_bind;
  const std::string& first = binding_of(allocation.shares.front());
  const auto agrees = [&](const NodeShare& share) { return binding_of(share) == first; };
  return !first.empty() && std::ranges::all_of(allocation.shares, agrees) ? first : partition.cpu_bind;
}

Job& begin_attempt(State& state, const scheduler::Placement& placement, bool backfilled) {
  Job& waiting = state.jobs.at(placement.key);
  Job& job = waiting->array ? split_off(state, waiting, IndexSet::of(waiting->array->tasks.front())) : waiting;
  withdraw(state, job);
  const auto& partition = *find_partition(*state.config, placement.allocation.partition);
  const auto resources = fit_job(state, partition, *job).choice.resources;
  state.jobs.change(job, [&](JobRecord& record) {
    record.state = JobState::Running;
    record.reason = Reason::None;
    record.allocation = placement.allocation;
    record.allocation.cpu_bind = default_binding(state, record.allocation, partition);
    record.failure.clear();
    record.marks = has_mark(record, Mark::Expedited) ? bit_of(Mark::WasExpedited) : 0;
    if (const auto& name = record.allocation.reservation; !name.empty()) {
      const auto period = state.open_events.find({EventKind::Reservation, name});
      if (period != state.open_events.end()) record.allocation.reservation_id = period->second.id;
    }
    record.memory_per_node = resources.memory_per_node;
    record.memory_per_cpu = resources.memory_per_cpu;
    note_tres_asked(*state.config, partition, resources, record);
    note_tres_held(*state.config, record);
    record.time_limit = placement.time_limit;
    if (record.spec->deadline != 0) {
      record.time_limit =
          std::min(record.time_limit, std::max<Seconds>((record.spec->deadline - state.now) / 60, 1) * 60);
    }
    record.start_time = state.now;
    record.started_by = backfilled                        ? StartedBy::Backfill
                        : state.now == record.submit_time ? StartedBy::Submit
                                                          : StartedBy::Main;
    record.priority = priority_of(state, record);
    record.end_time = std::min(state.now + record.time_limit, kForever);
  });
  state.scheduler->occupy(*job);
  for (const auto& share : job->allocation.shares) state.find_node(share.node)->jobs.insert(job->key);
  if (job->array) share_throttle(state, *job);
  return job;
}

void begin_next_attempt(State& state, Job& job) {
  auto next = succession_of(state, *job);
  archive_attempt(state, *job);
  state.jobs.change(job, [&](JobRecord& record) {
    const auto buffer = record.buffer;
    auto federation = std::move(record.federation);
    record = {.key = record.key,
              .attempt = record.attempt + 1,
              .id = record.id,
              .spec = record.spec,
              .owner = record.owner,
              .array = record.array,
              .het = record.het,
              .hold = next.hold,
              .submit_time = state.now,
              .script_digest = record.script_digest,
              .environment_digest = record.environment_digest,
              .sequence = record.sequence,
              .site_factor = record.site_factor,
              .association = record.association,
              .qos = record.qos,
              .wckey = record.wckey,
              .has_default_account = record.has_default_account,
              .has_default_qos = record.has_default_qos,
              .has_default_wckey = record.has_default_wckey,
              .failed_launches = record.failed_launches};
    record.marks = next.marks;
    record.buffer = buffer;
    record.federation = std::move(federation);
    record.failure = std::move(next.failure);
    edit_spec(record, [&](JobSpec& spec) { spec.begin = next.begin; });
    record.priority = priority_of(state, record);
    apply_defaults(state, record);
  });
  state.note("job {} requeued, restart {}", display_id(*job), job->attempt);
  request_review(state, job);
}

void finish(State& state, Job& job) {
  if (!job->buffer || !keeps_nodes_for_buffer(state, job)) state.scheduler->release(job->key);
  close_steps(state, *job);
  on_attempt_finished(state, *job);
  if (job->requeue_when_clear || settle_cron_job(state, *job)) {
    begin_next_attempt(state, job);
  } else {
    state.effects.transitions.push_back(job.record);
    wake_dependents(state, *JobPtr(job.record));
    request_review(state, job);
  }
  wake_namesake(state, *job);
  if (job->array) share_throttle(state, *job);
}

void leave_node(State& state, const JobRecord& job, Node& node) {
  node.jobs.erase(job.key);
  node.last_busy_time = state.now;
  if (node.care) nudge_care(state, node);
  touch_node(state, state.index_of(node));
  if (state.power) note_leaving(state, node, job.key);
  if (node.record.drain || node.record.fail) note_node_state(state, node);
}

// Orders the attempt's nodes to stop it, and returns the shares whose word must be waited for.
IndexSet stop_on_nodes(State& state, const JobRecord& job, const Ending& ending) {
  IndexSet waited_for;
  for (std::uint32_t share = 0; share < job.allocation.shares.size(); ++share) {
    Node* node = state.find_node(job.allocation.shares[share].node);
    if (node == nullptr) continue;
    if (node == ending.already_clear || job.gates != 0 || !is_powered_on(*node) ||
        (node->record.down && !node->connected)) {
      leave_node(state, job, *node);
    } else {
      waited_for.push_back(share);
      state.effects.orders.push_back({node->record.name, Terminate{attempt_of(job), ending.cause, ending.kill_at_once,
                                                                   job.exit, job.derived_exit}});
    }
  }
  return waited_for;
}

void end_component(State& state, Job& job, const Ending& ending) {
  withdraw(state, job);
  const auto waited_for = stop_on_nodes(state, *job, ending);
  state.jobs.change(job, [&](JobRecord& record) {
    record.end_time = ending.time != 0 ? std::min(std::max(ending.time, earliest_end(record)), state.now) : state.now;
    if (record.state == JobState::Suspended) record.suspended_for += record.end_time - record.suspend_time;
    record.state = ending.state;
    record.reason = ending.reason;
    record.cancelled_by = ending.cancelled_by;
    record.completing = waited_for;
    record.preparing = {};
    record.requeue_when_clear = ending.requeue;
  });
  state.note("job {} ended: {}{}{}, exit {}:{}{}{}", display_id(*job), state_name(ending.state),
             ending.cancelled_by ? format(" by uid {}", *ending.cancelled_by) : "",
             ending.reason != Reason::None ? format(" ({})", reason_name(ending.reason)) : "", job->exit.code,
             job->exit.signal, job->failure.empty() ? "" : ": ", job->failure);
  if (waited_for.empty()) return finish(state, job);
  state.scheduler->note_change(*job);
  state.effects.transitions.push_back(job.record);
  request_review(state, job);
}

// Nodes that go in the same second are one change of size.
void note_size(JobRecord& job, Instant now) {
  if (!job.earlier_sizes.empty() && job.earlier_sizes.back().until == now) return;
  const auto& allocation = job.allocation;
  job.earlier_sizes.push_back(
      {now, allocation.node_list, static_cast<std::uint32_t>(allocation.shares.size()), tres_held(job)});
}

void call_off_requeue(State& state, Job& job, const Ending& ending) {
  if (!job->requeue_when_clear) return;
  state.jobs.change(job, [&](JobRecord& record) {
    record.requeue_when_clear = false;
    record.state = ending.state;
    record.cancelled_by = ending.cancelled_by;
  });
}

}  // namespace

void start_job(State& state, const scheduler::Start& start) {
  std::vector<Job*> started;
  started.reserve(start.components.size());
  for (const auto& placement : start.components) started.push_back(&begin_attempt(state, placement, start.backfilled));
  for (Job* job : started) {
    const auto& allocation = (*job)->allocation;
    state.note("job {} started on {} in {}, {} CPUs", display_id(**job), allocation.node_list, allocation.partition,
               allocated_cpus(allocation));
    wake_dependents(state, **job);
    request_review(state, *job);
  }
  launch_or_configure(state, started);
}

void order_launch(State& state, Job& job, std::uint32_t share) {
  LaunchOrder order{job.record, share};
  if (job->het) {
    for (const Job* component : state.jobs.components(job)) order.components.push_back(component->record);
  }
  state.effects.orders.push_back({job->allocation.shares[share].node, std::move(order)});
}

void end_job(State& state, Job& job, const Ending& ending) {
  const bool takes_all = job->het && (job->het->offset == 0 || !is_active(job->state) || job->gates != 0 ||
                                      ending.state == JobState::NodeFail);
  for (Job* component : takes_all ? state.jobs.components(job) : std::vector{&job}) {
    auto own = ending;
    if (component != &job) own.already_clear = nullptr;
    if (!is_over((*component)->state)) {
      end_component(state, *component, own);
    } else {
      call_off_requeue(state, *component, ending);
    }
  }
}

void clear_node(State& state, Job& job, const Node& node) {
  if (!node.jobs.contains(job->key)) return;
  leave_node(state, *job, state.nodes[state.index_of(node)]);
  const auto& shares = job->allocation.shares;
  const auto share = std::ranges::find(shares, node.record.name, &NodeShare::node) - shares.begin();
  state.jobs.change(job, [&](JobRecord& record) { record.completing.erase(share); });
  if (job->completing.empty()) finish(state, job);
}

void drop_share(State& state, Job& job, std::string_view node_name, EndCause cause) {
  Node& node = *state.find_node(node_name);
  state.jobs.change(job, [&](JobRecord& record) {
    note_size(record, state.now);
    const auto first = batch_node(record);
    auto& allocation = record.allocation;
    stop_awaiting_share(record,
                        std::ranges::find(allocation.shares, node_name, &NodeShare::node) - allocation.shares.begin());
    std::erase_if(allocation.shares, [&](const auto& share) { return share.node == node.record.name; });
    std::vector<std::string> names;
    names.reserve(allocation.shares.size());
    for (const auto& share : allocation.shares) names.push_back(share.node);
    allocation.batch_share = std::ranges::find(names, first) - names.begin();
    allocation.node_list = fold_hostlist(names);
    note_tres_held(*state.config, record);
  });
  leave_node(state, *job, node);
  state.scheduler->occupy(*job);
  if (job->gates == 0) supersede(state, node, attempt_of(*job), cause);
  state.effects.orders.push_back({step_manager(state, *job), ReviseAttempt{job.record}});
  state.note("job {} goes on without node {}", display_id(*job), node.record.name);
  if (state.power) recheck_power(state, job);
}

JobPtr node_list_of(const JobRecord& job) {
  static const auto no_spec = std::make_shared<const JobSpec>();
  return std::make_shared<const JobRecord>(JobRecord{
      .key = job.key, .attempt = job.attempt, .spec = no_spec, .allocation = {.node_list = job.allocation.node_list}});
}

void tell_later_nodes_of_loss(State& state, Job& job) {
  if (job->gates != 0) return;
  const auto manager = step_manager(state, *job);
  const auto remaining = node_list_of(*job);
  for (const Job* component : state.jobs.components(job)) {
    for (const auto& share : (*component)->allocation.shares) {
      if (share.node != manager) state.effects.orders.push_back({share.node, ReviseAttempt{remaining}});
    }
  }
}

void abandon_missing_nodes(State& state, Job& job) {
  if (is_active(job->state)) return fail_with_node(state, job);
  if (job->completing.empty()) return;
  IndexSet left;
  job->completing.for_each([&](std::uint32_t share) {
    if (state.find_node(job->allocation.shares[share].node) != nullptr) left.push_back(share);
  });
  state.jobs.change(job, [&](JobRecord& record) { record.completing = left; });
  if (left.empty()) finish(state, job);
}

void fail_with_node(State& state, Job& job) {
  Ending ending{JobState::NodeFail, Reason::NodeDown, EndCause::NodeFailure};
  ending.requeue = may_requeue(state, **state.jobs.components(job).front());
  ending.requeue ? requeue_job(state, job, ending) : end_job(state, job, ending);
}

void requeue_job(State& state, Job& job) {
  requeue_job(state, job, {.state = JobState::Requeued, .cause = EndCause::Requeued, .requeue = true});
}

void requeue_job(State& state, Job& job, const Ending& ending) {
  for (Job* component : state.jobs.components(job)) {
    if (is_active((*component)->state)) {
      auto own = ending;
      if (component != &job) own.already_clear = nullptr;
      end_component(state, *component, own);
    } else if (is_finished(**component)) {
      begin_next_attempt(state, *component);
    } else if ((*component)->state != JobState::Pending) {
      state.jobs.change(*component, [](JobRecord& record) { record.requeue_when_clear = true; });
    }
  }
}

void archive_attempt(State& state, const JobRecord& job) {
  if (!state.config->accounting.record_jobs) return;
  auto past = std::make_shared<JobRecord>(job);
  if (!state.config->keep_scripts) past->script_digest.clear();
  if (!state.config->keep_environments) past->environment_digest.clear();
  state.batch.history.push_back(std::move(past));
}

Instant earliest_end(const JobRecord& job) {
  return std::max({job.start_time, job.suspend_time, job.earlier_sizes.empty() ? 0 : job.earlier_sizes.back().until});
}

EndCause end_cause_of(const JobRecord& job) {
  if (job.reason == Reason::NodeDown) return EndCause::NodeFailure;
  switch (job.state) {
    case JobState::Cancelled: return EndCause::Cancelled;
    case JobState::Timeout: return EndCause::TimeLimit;
    case JobState::Requeued: return EndCause::Requeued;
    case JobState::Preempted: return EndCause::Preempted;
    default: return EndCause::Finished;
  }
}

bool may_requeue(const State& state, const JobRecord& job) {
  return job.spec->kind == JobKind::Batch && job.spec->requeue.value_or(state.config->job_requeue);
}

}  // namespace sluice::core
