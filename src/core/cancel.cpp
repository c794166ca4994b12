#include "core/cancel.h"

#include <csignal>

#include "core/attempts.h"
#include "core/buffers.h"
#include "core/cron.h"
#include "core/federation.h"
#include "core/numbered_orders.h"
#include "core/steps.h"
#include "model/hooks.h"

namespace sluice::core {
namespace {

Result<> signal_job(State& state, const JobRecord& job, const Cancel& request, std::optional<StepId> step) {
  if (is_over(job.state)) return fail(ErrorCode::AlreadyDone);
  if (job.state == JobState::Pending || job.gates != 0)
    return fail(step ? ErrorCode::InvalidJobId : ErrorCode::JobPending);
  if (request.signal && (*request.signal < 0 || *request.signal >= NSIG)) return fail("Invalid signal");
  // The node may have a step that it has not reported yet, so an unknown one is passed on as well.
  const auto manager = step_manager(state, job);
  const Node* node = state.find_node(manager);
  if (node == nullptr || !node->connected) return fail(ErrorCode::NodeNotAvailable, manager);
  order_once(state, job, SignalAttempt{attempt_of(job), request.signal, request.scope, step});
  state.note("job {}{} sent {}", display_id(job), step ? "." + step_name(*step) : "",
             request.signal ? format("signal {}", *request.signal) : "a cancellation");
  return {};
}

Result<> cancel_one(State& state, const Actor& actor, const Cancel& request, const Sweep::Target& target) {
  if (!actor.may_change(*target.job)) return fail(ErrorCode::AccessDenied);
  if (!request.sibling.empty()) return remove_sibling(state, target.job, request.sibling);
  // A filter means the jobs of this cluster.
  if (target.ref == nullptr && runs_elsewhere(*target.job)) return fail(ErrorCode::AlreadyDone);
  const auto step = target.ref != nullptr ? target.ref->step : std::nullopt;
  const bool kills = request.signal == SIGKILL && request.scope != SignalScope::Batch;
  if (step || (request.signal && !kills)) {
    if (target.ref == nullptr && target.job->state == JobState::Pending) return fail(ErrorCode::AlreadyDone);
    return signal_job(state, *target.job, request, step);
  }
  const bool hurried = request.hurry && hurry_buffer(state, target.job);
  if (is_over(target.job->state) && !target.job->requeue_when_clear)
    return hurried ? Result<>() : fail(ErrorCode::AlreadyDone);
  if (!request.cron && hooks_of(*state.config).explicit_cron_cancel && recurs(state, *target.job)) {
    return fail("Cannot cancel scrontab jobs without --cron flag");
  }
  const auto& het = target.job->het;
  const bool alone = het && target.ref != nullptr && (target.ref->het_offset || target.ref->id != het->leader);
  if (alone && target.job->state == JobState::Pending) {
    return fail("Operation not permitted on individual component of heterogeneous job");
  }
  end_job(state, target.isolate(state),
          {JobState::Cancelled, Reason::None, EndCause::Cancelled, kills, actor.identity.uid});
  return {};
}

}  // namespace

Sweep cancel(State& state, const Actor& actor, const Cancel& request) {
  Cancel what = request;
  what.filter = {};
  Sweep sweep(state, actor, request.filter,
              [actor, what](State& state, const auto& target) { return cancel_one(state, actor, what, target); });
  sweep.report_successes = true;
  return sweep;
}

Result<> release_allocation(State& state, const Actor& actor, const ReleaseAllocation& release) {
  Job* job = state.jobs.find(release.job);
  if (job == nullptr || (*job)->spec->kind == JobKind::Batch) return fail(ErrorCode::InvalidJobId);
  if (!actor.may_act_as_owner(**job)) return fail(ErrorCode::AccessDenied);
  if (is_over((*job)->state)) return {};
  state.jobs.change(*job, [&](JobRecord& record) { record.exit = release.exit; });
  Ending ending;
  if (release.cancelled || (*job)->state == JobState::Pending) {
    ending = {.state = JobState::Cancelled, .cause = EndCause::Cancelled, .cancelled_by = actor.identity.uid};
  } else if (release.exit != ExitStatus{}) {
    ending = {JobState::Failed, release.exit.signal != 0 ? Reason::RaisedSignal : Reason::NonZeroExitCode};
  }
  end_job(state, *job, ending);
  return {};
}

void abandon_allocation(State& state, JobKey key) {
  Job* job = state.jobs.find(key);
  if (job == nullptr || !needs_follower(**job)) return;
  state.note("job {} has lost the command that made it", display_id(**job));
  end_job(state, *job, {.state = JobState::Cancelled, .cause = EndCause::Cancelled, .cancelled_by = (*job)->owner.uid});
}

bool needs_follower(const JobRecord& job) {
  if (is_over(job.state) || job.spec->kind == JobKind::Batch || (job.het && job.het->offset != 0)) return false;
  if (job.spec->kind == JobKind::Unattended || runs_elsewhere(job) || is_idle_copy(job)) return false;
  return job.spec->kind != JobKind::Detached || job.state == JobState::Pending;
}

}  // namespace sluice::core
