#include "core/requeue_rules.h"

#include "core/gates.h"
#include "model/hooks.h"
#include "model/job_marks.h"

namespace sluice::core {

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
  end_job(state, job, ending);
}

}  // namespace sluice::core
