#include "core/job_hooks.h"

#include "core/completion_log.h"
#include "core/gates.h"
#include "core/mail.h"
#include "core/programs.h"
#include "core/triggers.h"
#include "model/federation.h"
#include "model/hook_environment.h"
#include "model/hooks.h"

namespace sluice::core {
namespace {

// A job's prologs and epilogs keep their order, from one attempt to the next too.
std::string chain_of(const JobRecord& job) { return format("scripts/{}", static_cast<std::uint64_t>(job.key)); }

SiteProgram controller_script(const State& state, const JobRecord& job, bool is_epilog) {
  const HookSettings& hooks = hooks_of(*state.config);
  SiteProgram program{.variables = hook_variables(job, state.config->node.cluster_name),
                      .timeout = is_epilog ? hooks.epilog_timeout() : hooks.prolog_timeout(),
                      .patterns = is_epilog ? hooks.controller_epilog : hooks.controller_prolog};
  program.variables.push_back(format("SLURM_SCRIPT_CONTEXT={}_slurmctld", is_epilog ? "epilog" : "prolog"));
  if (is_epilog) set_variables(program.variables, exit_variables(job.exit, job.derived_exit));
  return program;
}

void run_for_reservation(State& state, std::string label, SiteProgram program) {
  if (program.command.front().empty()) return;
  auto chain = "reservation/" + program.command.back();
  run_program_surely(state, std::move(label), std::move(program), std::move(chain));
}

}  // namespace

bool start_controller_prolog(State& state, const JobRecord& job) {
  if (hooks_of(*state.config).controller_prolog.empty()) return false;
  const auto conclude = [attempt = attempt_of(job), start = job.start_time](State& later, const ProgramResult& result) {
    Job* found = later.jobs.find(attempt);
    if (found == nullptr || !is_closed(**found, Gate::Prolog) || (*found)->start_time != start) return;
    if (result.succeeded()) return open_gate(later, *found, Gate::Prolog);
    fail_launch(later, *found,
                {.why = "PrologSlurmctld " + result.failure, .forces_requeue = hooks_of(*later.config).force_requeue});
  };
  run_program(state, {"PrologSlurmctld", controller_script(state, job, false), conclude, run_name("prolog", job),
                      chain_of(job)});
  return true;
}

void on_launched(State& state, const JobRecord& job) { mail_begin(state, job); }

void on_attempt_finished(State& state, const JobRecord& job) {
  if (!hooks_of(*state.config).controller_epilog.empty() && !job.allocation.shares.empty()) {
    run_program_surely(state, "EpilogSlurmctld", controller_script(state, job, true), chain_of(job));
  }
  // Of a federation's records of one job, only one tells of its end.
  if (!runs_elsewhere(job) && !is_idle_copy(job)) {
    mail_end(state, job);
    log_completion(state, job);
  }
  if (!job.requeue_when_clear) note_job_finished(state, job);
}

void on_reservation_began(State& state, const std::string& name) {
  const HookSettings& hooks = hooks_of(*state.config);
  run_for_reservation(state, "ResvProlog", {{hooks.reservation_prolog, name}, {}, hooks.prolog_timeout()});
}

void on_reservation_ended(State& state, const std::string& name) {
  const HookSettings& hooks = hooks_of(*state.config);
  run_for_reservation(state, "ResvEpilog", {{hooks.reservation_epilog, name}, {}, hooks.epilog_timeout()});
}

}  // namespace sluice::core
