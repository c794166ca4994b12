#include "core/review.h"

#include <algorithm>

#include "core/activity.h"
#include "core/attempts.h"
#include "core/buffers.h"
#include "core/dependencies.h"
#include "core/federation.h"
#include "core/job_account.h"
#include "core/limits.h"
#include "core/mail.h"
#include "core/numbered_orders.h"
#include "core/partitions.h"
#include "core/preemption.h"
#include "core/priority.h"
#include "core/reboot.h"
#include "core/reservation_access.h"
#include "core/reservations.h"
#include "core/steps.h"
#include "core/topology.h"
#include "model/buffer_request.h"
#include "model/job_marks.h"

namespace sluice::core {
namespace {

// A warning that is due at the start would kill the script before its trap, or find no step.
constexpr Seconds kTimeToSetTraps = 5;

void set_timer(State& state, Job& job, Instant time) {
  if (time >= kForever) time = 0;
  if (time == job.wake_time) return;
  state.job_timers.erase({job.wake_time, job->key});
  job.wake_time = time;
  if (time != 0) state.job_timers.emplace(time, job->key);
}

bool is_throttled(const JobRecord& job) { return job.array && job.array->throttle != 0; }

void unqueue(State& state, Job& job) {
  state.policy->waitlist.leave(job->key, false);
  if (std::exchange(job.queued, false)) state.scheduler->dequeue(job->key);
}

void set_copies(State& state, JobKey key, std::uint32_t copies, std::uint32_t leaving = 0) {
  state.scheduler->set_copies(key, state.policy->waitlist.set_copies(key, copies, leaving));
}

// Hands the job, with its other components, to the scheduler. Returns what stands in the way, if anything.
Reason enqueue(State& state, Job& leader, std::uint32_t copies) {
  state.policy->waitlist.leave(leader->key, false);
  const auto jobs = state.jobs.components(leader);
  std::vector<scheduler::Component> components;
  for (const Job* job : jobs) {
    auto choices = choices_of(state, **job);
    if (choices.usable.empty()) return choices.obstacle;
    components.push_back({(*job)->key, std::move(choices.usable)});
  }
  auto candidate = candidate_of(state, *leader, std::move(components));
  candidate.copies = copies;
  if (!pass_limits(state, jobs, candidate)) return Reason::Limit;
  state.scheduler->enqueue(candidate);
  leader.queued = true;
  return Reason::None;
}

Reason hold_reason(const JobRecord& job) {
  const Hold hold = job.hold;
  if (hold == Hold::Admin && job.buffer && !(*job.buffer)->failure.empty()) return Reason::BurstBufferOperation;
  if (hold == Hold::Requeued && has_mark(job, Mark::LaunchFailed)) return Reason::LaunchFailedHeld;
  if (hold == Hold::User || hold == Hold::SpecialExit) return Reason::JobHeldUser;
  if (hold == Hold::ReservationDeleted || hold == Hold::ReservationInvalid) return Reason::Reservation;
  return hold == Hold::Admin ? Reason::JobHeldAdmin : Reason::JobHeldRequeued;
}

// The last moment at which the job can start and still meet its deadline.
Instant latest_start(const JobRecord& job) {
  const auto needed = job.spec->time_min != 0 ? job.spec->time_min : job.time_limit;
  return job.spec->deadline - (needed >= kForever ? 0 : needed);
}

// What the job waits for before partitions and room come into it. Lowers `wake_time` to when that may change.
Reason own_obstacle(State& state, Job& job, Instant& wake_time) {
  if (job->state != JobState::Pending) return Reason::Dependency;  // A component whose last attempt is still ending.
  const auto [dependency, dependency_due] = settle_dependencies(state, job);
  if (dependency_due != 0) wake_time = std::min(wake_time, dependency_due);
  if (job->spec->deadline != 0) {
    if (state.now > latest_start(*job)) return Reason::Deadline;
    wake_time = std::min(wake_time, latest_start(*job) + 1);
  }
  if (dependency == Reason::DependencyNeverSatisfied) return dependency;
  hold_if_shut_out(state, job);
  if (job->hold != Hold::None) return hold_reason(*job);
  if (const auto lost = settle_account(state, job); lost != Reason::None) return lost;
  if (dependency != Reason::None) return dependency;
  if (job->spec->begin <= state.now) return Reason::None;
  wake_time = std::min(wake_time, job->spec->begin);
  return Reason::BeginTime;
}

void note_eligibility(State& state, Job& job, Reason obstacle) {
  Instant time = 0;
  if (obstacle == Reason::BeginTime) time = job->spec->begin;
  if (obstacle == Reason::None) time = job->eligible_time != 0 ? std::min(job->eligible_time, state.now) : state.now;
  const auto always_from =
      state.config->priority.accrue_always ? std::max(job->always_accrues_from, job->submit_time) : 0;
  const auto natural = always_from != 0 ? always_from : obstacle == Reason::None ? time : 0;
  const auto granted = grant_accrual(state, *job, natural);
  if (time == job->eligible_time && always_from == job->always_accrues_from && granted == job->accrual_granted) return;
  state.jobs.change(job, [&](JobRecord& record) {
    record.eligible_time = time;
    if (const auto last = obstacle != Reason::None ? obstacle : job.parked; last != Reason::None)
      record.last_obstacle = last;
    record.always_accrues_from = always_from;
    record.accrual_granted = granted;
  });
}

Reason stage_in(State& state, const std::vector<Job*>& components) {
  Reason obstacle = Reason::None;
  for (Job* job : components) {
    const auto own = (*job)->spec->burst_buffer.empty() ? Reason::None : buffer_obstacle(state, *job);
    if (own != Reason::None) obstacle = own;
  }
  return obstacle;
}

void review_pending(State& state, Job& leader) {
  const auto components = state.jobs.components(leader);
  Instant wake_time = kForever;
  Reason obstacle = Reason::None;
  for (Job* job : components) {
    // Every component's terms are settled now, while the jobs that they name are still in the queue.
    const auto own = own_obstacle(state, *job, wake_time);
    if (own == Reason::DependencyNeverSatisfied) mail_invalid_dependency(state, *job);
    if (obstacle == Reason::None || own == Reason::Deadline || own == Reason::DependencyNeverSatisfied) obstacle = own;
  }
  if (obstacle == Reason::Deadline) return end_job(state, leader, {JobState::Deadline, obstacle});
  if (obstacle == Reason::DependencyNeverSatisfied &&
      leader->spec->kill_on_invalid_dependency.value_or(state.config->kill_invalid_dependencies)) {
    return end_job(state, leader, {JobState::Cancelled, obstacle});
  }
  for (Job* job : components) {
    withdraw(state, *job);
    note_eligibility(state, *job, obstacle);
    for (const auto due : {switch_deadline(*state.config, **job), boot_delay_end(*state.config, **job)}) {
      if (due > state.now) wake_time = std::min(wake_time, due);
    }
  }
  if (obstacle == Reason::None)
    wake_time = std::min({wake_time, next_priority_review(state, *leader), next_limit_review(state, *leader)});
  set_timer(state, leader, wake_time);
  if (leader->federation) obstacle = federated_obstacle(state, leader, obstacle);
  for (const Job* job : components) {
    if (obstacle == Reason::None && reservation_opening(state, **job) != 0) obstacle = Reason::Reservation;
  }
  if (obstacle == Reason::None) obstacle = stage_in(state, components);
  if (obstacle == Reason::None) obstacle = enqueue(state, leader, task_count(*leader));
  leader.parked = obstacle;
  if (obstacle == Reason::None && is_throttled(*leader)) {
    unqueue(state, leader);
    leader.parked = Reason::JobArrayTaskLimit;
    state.jobs.find_array(leader->array->id)->ready.insert(leader->key);
  }
  if (leader->array) share_throttle(state, *leader);
}

void review_running(State& state, Job& job) {
  const auto budget_time = next_budget_review(state, *job);
  if (budget_time <= state.now) {
    state.note("job {} has used up the minutes of its association or QOS", display_id(*job));
    return end_job(state, job, {JobState::Timeout, Reason::TimeLimit, EndCause::TimeLimit});
  }
  const Instant next_look = std::min(budget_time, mail_time_used(state, job));
  const auto* partition = find_partition(*state.config, job->allocation.partition);
  const auto grace =
      partition != nullptr && partition->over_time_limit ? *partition->over_time_limit : state.config->over_time_limit;
  const auto& warning = job->spec->warning;
  if (warning.signal != 0 && !job->warned) {
    const Instant earliest = std::min(job->start_time + kTimeToSetTraps, job->end_time);
    if (const Instant due = std::max(job->end_time - warning.before, earliest); state.now < due) {
      return set_timer(state, job, std::min(job->end_time >= kForever ? kForever : due, next_look));
    }
    send_warning(state, job);
  }
  if (state.now < job->end_time + grace) return set_timer(state, job, std::min(job->end_time + grace, next_look));
  end_job(state, job, {JobState::Timeout, Reason::TimeLimit, EndCause::TimeLimit});
}

void review_finished(State& state, Job& job) {
  if (state.config->min_job_age == 0 || holds_buffer(*job)) return set_timer(state, job, 0);
  Instant due = 0;
  for (const Job* component : state.jobs.components(job)) {
    due = std::max(due, is_finished(**component) && !holds_buffer(**component) ? (*component)->end_time : state.now);
  }
  due += state.config->min_job_age;
  // Those who depend on it may not have been reviewed yet, and a timer fires only once they have.
  const bool by_timer = job.wake_time != 0 && job.wake_time <= state.now && state.to_review.empty();
  if (state.now < due || !by_timer || is_paused(state.forgetting)) {
    return set_timer(state, job, std::max(due, state.now + (by_timer ? 1 : 0)));
  }
  set_timer(state, job, 0);
  pass_on_outcome(state, *job);
  archive_attempt(state, *job);
  note_forgotten(state, *job);
  state.jobs.remove(job);
}

}  // namespace

void request_review(State& state, Job& job) {
  if (!std::exchange(job.to_review, true)) state.to_review.push_back(job.summary.key);
}

void review(State& state, Job& job) {
  job.to_review = false;
  if (job->federation && review_federated(state, job)) return set_timer(state, job, 0);
  if (state.buffers || job->buffer) tend_buffer(state, job);
  if (!reservation_of(*job).empty()) nudge_reservations(state);
  if (is_active(job->state) && job->preempted) {
    const auto end = job->preempted->grace_end;
    return state.now < end ? set_timer(state, job, end) : finish_preemption(state, job);
  }
  if (job->state == JobState::Running && job->gates == 0) return review_running(state, job);
  if (is_finished(*job)) return review_finished(state, job);
  if (job->state != JobState::Pending) return set_timer(state, job, 0);
  Job& leader = *state.jobs.components(job).front();
  if (&leader != &job) set_timer(state, job, 0);
  if (leader->state == JobState::Pending) review_pending(state, leader);
}

void withdraw(State& state, Job& job) {
  state.policy->waitlist.leave(job->key, true);
  unqueue(state, job);
  if (job->array) state.jobs.find_array(job->array->id)->ready.erase(job->key);
}

void recount_copies(State& state, Job& job) {
  if (is_throttled(*job)) {
    share_throttle(state, *job);
  } else if (job.queued) {
    set_copies(state, job->key, task_count(*job), 1);
  }
}

void share_throttle(State& state, const JobRecord& member) {
  Array& array = *state.jobs.find_array(member.array->id);
  const auto before = std::exchange(array.offered, {});
  std::uint32_t taken = array.occupying;
  for (const auto key : array.ready) {
    Job& job = state.jobs.at(key);
    if (taken >= job->array->throttle) break;
    const auto copies = std::min(task_count(*job), job->array->throttle - taken);
    if (job.queued) {
      set_copies(state, key, copies);
    } else if ((job.parked = enqueue(state, job, copies)) != Reason::None) {
      continue;
    }
    taken += copies;
    array.offered.push_back(key);
  }
  for (const auto key : before) {
    if (!array.ready.contains(key) || std::ranges::binary_search(array.offered, key)) continue;
    Job& job = state.jobs.at(key);
    unqueue(state, job);
    job.parked = Reason::JobArrayTaskLimit;
  }
}

void send_warning(State& state, Job& job) {
  state.jobs.change(job, [](JobRecord& record) { record.warned = true; });
  const auto& warning = job->spec->warning;
  const auto scope = warning.batch_only ? SignalScope::Batch : SignalScope::Steps;
  order_once(state, *job, SignalAttempt{attempt_of(*job), warning.signal, scope});
}

}  // namespace sluice::core
