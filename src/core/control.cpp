#include "core/control.h"

#include <algorithm>
#include <cmath>

#include "core/attempts.h"
#include "core/cron.h"
#include "core/federation.h"
#include "core/gates.h"
#include "core/identity.h"
#include "core/numbered_orders.h"
#include "core/preemption.h"
#include "core/priority.h"
#include "core/review.h"
#include "model/limits.h"
#include "wire/packed_job.h"

namespace sluice::core {
namespace {

using Target = Sweep::Target;

constexpr double kMaxNice = 2'147'483'645;

bool only_admin_releases(Hold hold) { return hold == Hold::Admin; }

Result<> hold_or_release(State& state, const Actor& actor, const Target& target, JobVerb verb) {
  if (!actor.may_change(*target.job)) return fail(ErrorCode::InvalidUser);
  if (is_over(target.job->state) && !target.job->requeue_when_clear) return fail(ErrorCode::JobFinished);
  if (!actor.operates() && only_admin_releases(target.job->hold)) {
    return verb == JobVerb::Release ? fail(ErrorCode::AccessDenied) : Result<>();
  }
  Hold hold = Hold::None;
  if (verb != JobVerb::Release) hold = verb == JobVerb::Hold && actor.operates() ? Hold::Admin : Hold::User;
  // An administrator's release also undoes a priority that was set outright.
  const bool frees_priority = verb == JobVerb::Release && actor.operates() && target.job->spec->priority;
  if (hold == target.job->hold && !frees_priority) return {};
  Job& job = target.isolate(state);
  if (frees_priority) {
    state.jobs.change(job, [](JobRecord& record) { edit_spec(record, [](JobSpec& spec) { spec.priority.reset(); }); });
  }
  set_hold(state, job, hold);
  state.note("job {} {} by {}", display_id(*job), hold == Hold::None ? "released" : "held", actor.identity.user);
  return {};
}

Result<> requeue(State& state, const Actor& actor, const Target& target, const ControlJobs& request) {
  const auto& before = *target.job;
  if (!actor.may_change(before)) return fail(ErrorCode::AccessDenied);
  if (before.spec->kind != JobKind::Batch) return fail("Only batch jobs are accepted or processed");
  if (before.state == JobState::Pending && request.verb == JobVerb::Requeue && recurs(state, before)) {
    skip_next_run(state, target.job);
    return {};
  }
  if (!may_requeue(state, before)) return fail(ErrorCode::Disabled);
  if (before.het && before.het->offset != 0) {
    // The leader has taken it along, unless it was named alone.
    const bool alone = target.ref != nullptr && (target.ref->het_offset || target.ref->id == before.id);
    return alone ? fail(ErrorCode::NotSupported, "requeue the whole heterogeneous job") : Result<>();
  }
  if (before.state == JobState::Pending) {
    const bool whole_array = before.array && (target.ref == nullptr || target.ref->tasks.empty()) &&
                             state.jobs.find_array(before.array->id)->unstarted < before.array->count;
    return whole_array ? Result<>() : fail(ErrorCode::JobPending);
  }
  if (request.only_incomplete && before.state == JobState::Completed) return {};
  Job& leader = target.isolate(state);
  for (Job* job : state.jobs.components(leader)) {
    if (request.verb == JobVerb::Requeue || (!actor.operates() && only_admin_releases((*job)->hold))) continue;
    set_hold(state, *job, request.verb == JobVerb::RequeueHold ? Hold::Requeued : Hold::SpecialExit);
  }
  requeue_job(state, leader);
  return {};
}

Result<> suspend_or_resume(State& state, const Actor& actor, Job& job, bool suspend) {
  if (!actor.oversees(*job)) return fail(ErrorCode::AccessDenied);
  if (job->state == JobState::Pending) return fail(ErrorCode::JobPending);
  if (is_over(job->state)) return fail(ErrorCode::AlreadyDone);
  if (suspend == (job->state == JobState::Suspended && !job->awaits_turn)) {
    return suspend ? Result<>() : fail(ErrorCode::JobNotSuspended);
  }
  // Another job could take its CPUs and ask for a reboot too, and each would wait for the other to leave.
  if (suspend && is_closed(*job, Gate::Reboot)) return fail(ErrorCode::Disabled, "the job waits for a reboot");
  set_suspension(state, job, suspend ? Suspension::ByAdmin : Suspension::None);
  state.note("job {} {} by {}", display_id(*job), suspend ? "suspended" : "resumed", actor.identity.user);
  return {};
}

// Puts the job just ahead of its owner's first in the same partitions, account and QOS.
Result<> move_to_top(State& state, const Actor& actor, const Target& target) {
  if (!actor.operates()) return fail(ErrorCode::AccessDenied);
  if (target.job->state != JobState::Pending) return fail(ErrorCode::JobNotPending);
  if (target.job->hold != Hold::None) return fail(ErrorCode::JobHeld);
  Job& job = target.isolate(state);
  const auto rank = [&](const JobRecord& record) {
    return std::tuple(-exact_priority(state, record), record.sequence, record.key);
  };
  JobPtr first = job.record;
  for (const auto& [key, entry] : state.jobs.all()) {
    if (entry.summary.uid != job->owner.uid || entry.summary.shown_state != JobState::Pending) continue;
    const JobPtr other = wire::unpack(entry);
    const bool rival = other->hold == Hold::None && other->spec->partitions == job->spec->partitions &&
                       other->spec->account == job->spec->account && other->spec->qos == job->spec->qos;
    if (rival && rank(*other) < rank(*first)) first = other;
  }
  if (first->key == job->key) return {};
  state.jobs.change(job, [&](JobRecord& record) {
    record.sequence = first->sequence - 1;
    edit_spec(record, [&](JobSpec& spec) { spec.priority = first->spec->priority; });
    const auto gap = std::ceil(exact_priority(state, *first) - exact_priority(state, record));
    edit_spec(record, [&](JobSpec& spec) {
      spec.nice = static_cast<std::int32_t>(std::clamp<double>(spec.nice - std::max(gap, 0.0), -kMaxNice, kMaxNice));
    });
    record.priority = priority_of(state, record);
  });
  request_review(state, job);
  return {};
}

Result<> notify(State& state, const Actor& actor, const JobRecord& job, const std::string& message) {
  if (!actor.may_change(job)) return fail(ErrorCode::InvalidUser);
  if (message.size() > kMaxTextBytes) return fail(ErrorCode::TooLarge);
  if (!is_active(job.state)) return fail(is_over(job.state) ? ErrorCode::AlreadyDone : ErrorCode::JobPending);
  order_once(state, job, NotifyAttempt{attempt_of(job), message});
  return {};
}

Result<> control_one(State& state, const Actor& actor, const ControlJobs& request, const Target& target) {
  if (auto here = check_in_hand(*target.job); !here) return target.ref != nullptr ? here : Result<>();
  switch (request.verb) {
    case JobVerb::Hold:
    case JobVerb::UserHold:
    case JobVerb::Release: return hold_or_release(state, actor, target, request.verb);
    case JobVerb::Requeue:
    case JobVerb::RequeueHold:
    case JobVerb::RequeueSpecialExit: return requeue(state, actor, target, request);
    case JobVerb::Suspend:
    case JobVerb::Resume: return suspend_or_resume(state, actor, target.job, request.verb == JobVerb::Suspend);
    case JobVerb::Top: return move_to_top(state, actor, target);
    case JobVerb::Notify: return notify(state, actor, *target.job, request.message);
  }
  return fail(ErrorCode::NotSupported);
}

}  // namespace

Sweep control_jobs(State& state, const Actor& actor, const ControlJobs& request,
                   std::shared_ptr<const Verdicts> verdicts) {
  return {state, actor, request.filter,
          [actor, request, verdicts = std::move(verdicts)](State& state, const Target& target) -> Result<> {
            if (verdicts && actor.may_change(*target.job) && is_changeable(*target.job))
              SLUICE_TRY(verdicts->on(*target.job));
            return control_one(state, actor, request, target);
          }};
}

void set_hold(State& state, Job& job, Hold hold) {
  state.jobs.change(job, [&](JobRecord& record) {
    record.hold = hold;
    record.priority = priority_of(state, record);
  });
  request_review(state, job);
}

}  // namespace sluice::core
