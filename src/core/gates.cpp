#include "core/gates.h"

#include <algorithm>

#include "core/attempts.h"
#include "core/buffers.h"
#include "core/job_hooks.h"
#include "core/policy.h"
#include "core/power.h"
#include "core/reboot.h"
#include "core/review.h"
#include "core/steps.h"
#include "model/hooks.h"
#include "model/job_marks.h"

namespace sluice::core {
namespace {

// Each owner of a gate decides here whether the job must wait for it.
void close_gates(State& state, Job& job) {
  if (state.power) await_power(state, job);
  if (start_controller_prolog(state, *job)) close_gate(state, job, Gate::Prolog);
  if (reboot_for_job(state, *job)) close_gate(state, job, Gate::Reboot);
  if (job->buffer && begin_pre_run(state, job)) close_gate(state, job, Gate::BurstBuffer);
}

// Steps wait on their own nodes, so only these two need to hear of every node's Prolog.
bool awaits_prologs(const HookSettings& hooks, const JobRecord& job) {
  if (!hooks.at_allocation || hooks.prolog.empty()) return false;
  if (job.spec->kind == JobKind::Batch) return hooks.defer_batch && (job.het || job.allocation.shares.size() > 1);
  return job.spec->kind != JobKind::Srun && !hooks.no_hold;
}

void launch(State& state, const std::vector<Job*>& components) {
  const HookSettings& hooks = hooks_of(*state.config);
  for (Job* job : components) {
    const bool awaits = awaits_prologs(hooks, **job);
    if (!awaits && !hooks.contain) continue;
    state.jobs.change(*job, [&](JobRecord& record) {
      if (hooks.contain) record.marks |= bit_of(Mark::Contained);
      if (!awaits) return;
      record.preparing = IndexSet::range(0, static_cast<std::uint32_t>(record.allocation.shares.size()) - 1);
      record.reason = Reason::Prolog;
    });
  }
  for (Job* job : components) {
    const auto& shares = (*job)->allocation.shares;
    for (std::uint32_t share = 0; share < shares.size(); ++share) {
      order_launch(state, *job, share);
      if ((*job)->state != JobState::Suspended) continue;
      state.effects.orders.push_back({shares[share].node, SetSuspended{attempt_of(**job), true}});
    }
    state.effects.transitions.push_back(job->record);
    on_launched(state, **job);
  }
}

void restart_clock(State& state, JobRecord& job) {
  if (job.suspend_time != 0 || job.preempted || !job.earlier_sizes.empty()) return;
  const Instant now = state.now;
  state.policy->books.refund(job, job.start_time, now);
  job.end_time = std::min(job.end_time + now - job.start_time, kForever);
  if (job.spec->deadline != 0) job.end_time = std::min(job.end_time, std::max(job.spec->deadline, now));
  job.start_time = now;
}

}  // namespace

void close_gate(State& state, Job& job, Gate gate) {
  state.jobs.change(job, [&](JobRecord& record) { record.gates |= bit_of(gate); });
}

void launch_or_configure(State& state, const std::vector<Job*>& components) {
  for (Job* job : components) close_gates(state, *job);
  if (std::ranges::all_of(components, [](const Job* job) { return (*job)->gates == 0; })) {
    return launch(state, components);
  }
  for (Job* job : components) close_gate(state, *job, Gate::Launch);
  for (const Job* job : components) state.effects.transitions.push_back(job->record);
}

void open_gate(State& state, Job& job, Gate gate) {
  if (!is_closed(*job, gate)) return;
  state.jobs.change(job, [&](JobRecord& record) { record.gates &= static_cast<std::uint8_t>(~bit_of(gate)); });
  const auto components = state.jobs.components(job);
  if (std::ranges::any_of(components, [](const Job* one) { return (*one)->gates != bit_of(Gate::Launch); })) return;
  for (Job* component : components) {
    const Instant planned_end = (*component)->end_time;
    state.jobs.change(*component, [&](JobRecord& record) {
      record.gates = 0;
      restart_clock(state, record);
    });
    if ((*component)->end_time != planned_end) state.scheduler->occupy(**component);
    request_review(state, *component);
  }
  launch(state, components);
}

void fail_launch(State& state, Job& job, const LaunchFailure& failure, const Node* already_clear) {
  const auto components = state.jobs.components(job);
  const JobRecord& leader = **components.front();
  const bool is_batch = leader.spec->kind == JobKind::Batch;
  const bool requeues = may_requeue(state, leader) || (is_batch && failure.forces_requeue);
  for (Job* component : components) {
    state.jobs.change(*component, [&](JobRecord& record) {
      record.failure = failure.why;
      if (!requeues) return;
      record.marks |= bit_of(Mark::LaunchFailed);
      if (failure.holds && record.hold == Hold::None) record.hold = Hold::Requeued;
      // A node that does not boot is never the job's fault.
      if (failure.state != JobState::BootFail && ++record.failed_launches > state.config->max_automatic_requeues) {
        record.hold = Hold::Admin;
      }
    });
  }
  Ending ending{is_batch ? failure.state : JobState::Cancelled, Reason::JobLaunchFailure, EndCause::Cancelled};
  ending.already_clear = already_clear;
  if (requeues) {
    ending.state = JobState::Requeued;
    ending.cause = EndCause::Requeued;
    ending.requeue = true;
    return requeue_job(state, job, ending);
  }
  end_job(state, job, ending);
  if (Job* first = components.front(); !is_over((*first)->state)) {
    ending.already_clear = nullptr;
    end_job(state, *first, ending);
  }
}

void node_reports(State& state, Node& node, const AttemptPrepared& prepared) {
  Job* job = state.jobs.find(prepared.attempt);
  if (job == nullptr || !is_active((*job)->state)) return;
  const auto& shares = (*job)->allocation.shares;
  const auto share =
      static_cast<std::uint32_t>(std::ranges::find(shares, node.record.name, &NodeShare::node) - shares.begin());
  if (!(*job)->preparing.contains(share)) return;
  state.jobs.change(*job, [&](JobRecord& record) {
    record.preparing.erase(share);
    if (record.preparing.empty()) record.reason = Reason::None;
  });
  if (!(*job)->preparing.empty()) return;
  state.effects.orders.push_back({step_manager(state, **job), ReviseAttempt{job->record}});
  state.effects.transitions.push_back(state.jobs.components(*job).front()->record);
}

void stop_awaiting_share(JobRecord& job, std::uint32_t share) {
  IndexSet left;
  job.preparing.for_each([&](std::uint32_t other) {
    if (other != share) left.push_back(other < share ? other : other - 1);
  });
  job.preparing = std::move(left);
  if (job.preparing.empty() && job.reason == Reason::Prolog) job.reason = Reason::None;
}

}  // namespace sluice::core
