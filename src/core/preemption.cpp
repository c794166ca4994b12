#include "core/preemption.h"

#include <algorithm>
#include <csignal>

#include "core/attempts.h"
#include "core/numbered_orders.h"
#include "core/power.h"
#include "core/review.h"
#include "core/steps.h"
#include "model/care.h"

namespace sluice::core {
namespace {

constexpr Seconds kLongestWaitForNodes = 30;

PreemptTerms terms_of(const State& state, const Job& job) {
  return preempt_terms(*state.config, *job, state.directory.qos(job->qos));
}

// Returns whether it sent the job's own signal.
bool send_user_signal(State& state, Job& job) {
  const auto& warning = job->spec->warning;
  if (!state.config->preemption.send_user_signal || warning.signal == 0 || job->warned) return false;
  send_warning(state, job);
  return true;
}

void serve_notice(State& state, Job& job, bool requeue) {
  const auto granted = job->state == JobState::Running ? terms_of(state, job).grace_time : 0;
  const auto grace = std::clamp<Seconds>(job->end_time - state.now, 0, granted);
  state.jobs.change(job, [&](JobRecord& record) {
    record.preempted = Preempted{state.now, state.now + grace, requeue};
    record.end_time = std::min(record.end_time, state.now + grace);
  });
  if (!send_user_signal(state, job) && grace > 0) {
    for (const int signal : {SIGCONT, SIGTERM}) {
      order_once(state, *job, SignalAttempt{attempt_of(*job), signal});
    }
  }
  if (grace == 0) return;
  state.note("job {} is to be preempted in {} seconds", display_id(*job), grace);
  state.scheduler->note_change(*job);
  state.effects.orders.push_back({step_manager(state, *job), ReviseAttempt{job.record}});
  request_review(state, job);
}

// A heterogeneous job is requeued if any of its partitions, or QOS, says so.
void preempt(State& state, Job& victim) {
  auto components = state.jobs.components(victim);
  const bool requeue = may_requeue(state, **components.front()) && std::ranges::any_of(components, [&](const Job* job) {
                         return terms_of(state, *job).action == PreemptAction::Requeue;
                       });
  std::erase_if(components, [](const Job* job) { return !is_active((*job)->state) || (*job)->preempted; });
  for (Job* job : components) serve_notice(state, *job, requeue);
  for (Job* job : components) {
    if (is_active((*job)->state) && (*job)->preempted->grace_end <= state.now) finish_preemption(state, *job);
  }
}

// Jobs of one partition and QOS only take turns, and so a reboot can wait for them.
bool gives_way_to_reboot(State& state, const JobRecord& job) {
  return std::ranges::any_of(job.allocation.shares, [&](const NodeShare& share) {
    const Node* node = state.find_node(share.node);
    if (node == nullptr || !node->care || !node->care->booting_job) return false;
    const Job* booting = state.jobs.find(node->care->booting_job->attempt);
    return booting != nullptr &&
           ((*booting)->allocation.partition != job.allocation.partition || (*booting)->qos != job.qos);
  });
}

}  // namespace

void intervene(State& state, const scheduler::Intervention& intervention) {
  Job* job = state.jobs.find(intervention.job);
  if (job == nullptr || !is_active((*job)->state)) return;
  if (intervention.verb == scheduler::Intervention::Preempt) return preempt(state, *job);
  const bool suspends = intervention.verb == scheduler::Intervention::Suspend;
  set_suspension(state, *job, suspends ? Suspension::ForTurn : Suspension::None);
  state.note("job {} {}", display_id(**job), suspends ? "gives way and is suspended" : "has its turn and is resumed");
  // The reboot would wait for it to leave, and it for the other job to end.
  if (suspends && gives_way_to_reboot(state, **job)) preempt_with_node(state, *job, 0);
}

void preempt_with_node(State& state, Job& job, Seconds grace) {
  const bool requeue = may_requeue(state, **state.jobs.components(job).front());
  const bool warns = job->spec->warning.signal != 0 && job->state == JobState::Running && !job->preempted;
  state.jobs.change(job, [&](JobRecord& record) {
    record.preempted = Preempted{state.now, state.now + (warns ? grace : 0), requeue};
  });
  if (!warns) return finish_preemption(state, job);
  send_warning(state, job);
  state.scheduler->note_change(*job);
  request_review(state, job);
}

void finish_preemption(State& state, Job& job, const Node* already_clear) {
  const Ending ending{.state = JobState::Preempted,
                      .cause = EndCause::Preempted,
                      .already_clear = already_clear,
                      .requeue = job->preempted->requeue};
  ending.requeue ? requeue_job(state, job, ending) : end_job(state, job, ending);
}

void set_suspension(State& state, Job& job, Suspension suspension) {
  const bool suspends = suspension != Suspension::None;
  const bool changes = suspends != (job->state == JobState::Suspended);
  state.jobs.change(job, [&](JobRecord& record) {
    record.awaits_turn = suspension == Suspension::ForTurn;
    if (!changes) return;
    if (!suspends) {
      record.suspended_for += state.now - record.suspend_time;
      record.end_time = std::min(record.end_time + state.now - record.suspend_time, kForever);
    }
    record.state = suspends ? JobState::Suspended : JobState::Running;
    record.suspend_time = state.now;
  });
  state.scheduler->occupy(*job);
  if (!changes) return;
  for (const auto& share : job->allocation.shares) {
    state.effects.orders.push_back({share.node, SetSuspended{attempt_of(*job), suspends}});
  }
  request_review(state, job);
}

void await_returning_nodes(State& state, bool has_victims) {
  if (!state.config->preemption.enabled()) return;
  state.returning_nodes = {0, state.now + kLongestWaitForNodes, has_victims ? state.starting : Pause()};
}

void check_returning_nodes(State& state) {
  auto& [next, until, starting] = state.returning_nodes;
  if (until == kForever) return;
  const auto is_awaited = [](const Node& node) {
    return !node.connected && is_powered_on(node) && !node.record.incarnation.empty() && !node.record.down &&
           !node.record.drain;
  };
  while (next < state.nodes.size() && !is_awaited(state.nodes[next])) ++next;
  if (next >= state.nodes.size() || state.now >= until) state.returning_nodes = {};
  state.scheduler->allow_preemption(until == kForever);
}

}  // namespace sluice::core
