#include "core/requeue_rules.h"

#include "core/cron.h"
#include "core/gates.h"
#include "model/hooks.h"
#include "model/job_marks.h"

namespace sluice::core {
namespace {

bool has_failed_by_itself(const JobRecord& job) {
  return job.reason == Reason::NonZeroExitCode || job.reason == Reason::RaisedSignal;
}

bool is_requeue_code(const HookSettings& hooks, ExitStatus exit) {
  return exit.signal == 0 && (hooks.requeue_codes.contains(exit.code) || hooks.requeue_hold_codes.contains(exit.code));
}

}  // namespace

void note_stage_failures(State& state, Job& job, const Node& node, const AttemptEnded& report) {
  if (report.unclean.empty()) return;
  for (const auto& failure : report.unclean) {
    state.note("job {} left node {} unclean: {}", display_id(*job), node.record.name, printable(failure.why));
  }
  state.jobs.change(*state.jobs.components(job).front(),
                    [](JobRecord& record) { record.marks |= bit_of(Mark::EpilogFailed); });
}

void end_as_reported(State& state, Job& job, Ending ending, const AttemptEnded& report) {
  const HookSettings& hooks = hooks_of(*state.config);
  if (const auto& failure = report.unprepared; failure && failure->then != StageFailure::Then::Fail) {
    const bool holds = failure->then == StageFailure::Then::RequeueHeld && !hooks.release_after_failure;
    return fail_launch(state, job, {.why = failure->why, .forces_requeue = hooks.force_requeue, .holds = holds},
                       ending.already_clear);
  }
  const bool ran_its_script = report.failure.empty() && (!job->het || job->het->offset == 0);
  const bool is_expedited = hooks.expedited_requeue && job->spec->expedite && ending.state == JobState::Failed;
  if (!ran_its_script || !(is_expedited || is_requeue_code(hooks, report.exit)) || !may_requeue(state, *job)) {
    return end_job(state, job, ending);
  }
  if (report.exit.signal == 0 && hooks.requeue_hold_codes.contains(report.exit.code)) {
    for (Job* component : state.jobs.components(job)) {
      if ((*component)->hold == Hold::Admin) continue;
      state.jobs.change(*component, [](JobRecord& record) { record.hold = Hold::SpecialExit; });
    }
  }
  ending.state = JobState::Requeued;
  ending.requeue = true;
  requeue_job(state, job, ending);
}

Succession succession_of(State& state, const JobRecord& last) {
  const HookSettings& hooks = hooks_of(*state.config);
  Succession next{state.now + state.config->requeue_delay, last.hold};
  if (has_mark(last, Mark::LaunchFailed)) {
    next.marks = bit_of(Mark::LaunchFailed);
    next.failure = last.failure;
  }
  if (recurs(state, last)) {
    next.begin = next_cron_time(last, state.now);
  } else if (hooks.expedited_requeue && last.spec->expedite && next.marks == 0 && last.state != JobState::Preempted &&
             !is_requeue_code(hooks, last.exit)) {
    next.begin = 0;
    // A job that fails again on sound nodes is itself at fault, and must not keep the head of the queue.
    const bool is_at_fault =
        has_failed_by_itself(last) && has_mark(last, Mark::WasExpedited) && !has_mark(last, Mark::EpilogFailed);
    if (is_at_fault && next.hold == Hold::None) next.hold = Hold::Requeued;
    if (next.hold == Hold::None) next.marks = bit_of(Mark::Expedited);
  }
  return next;
}

}  // namespace sluice::core
