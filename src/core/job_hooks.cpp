#include "core/job_hooks.h"

#include "core/gates.h"
#include "core/programs.h"
#include "model/hook_environment.h"
#include "model/hooks.h"

namespace sluice::core {
namespace {

constexpr std::string_view kScripts = "scripts";

SiteProgram controller_script(const State& state, const JobRecord& job, bool is_epilog) {
  const HookSettings& hooks = hooks_of(*state.config);
  SiteProgram program{.variables = hook_variables(job, state.config->node.cluster_name),
                      .timeout = is_epilog ? hooks.epilog_timeout() : hooks.prolog_timeout(),
                      .patterns = is_epilog ? hooks.controller_epilog : hooks.controller_prolog,
                      .kills_leftovers = true};
  program.variables.push_back(format("SLURM_SCRIPT_CONTEXT={}_slurmctld", is_epilog ? "epilog" : "prolog"));
  if (is_epilog) set_variables(program.variables, exit_variables(job.exit, job.derived_exit));
  return program;
}

}  // namespace

std::string chain_of(const JobRecord& job, std::string_view kind) {
  return format("{}/{}", kind, static_cast<std::uint64_t>(job.key));
}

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
                      chain_of(job, kScripts)});
  return true;
}

void on_launched(State& /*state*/, const JobRecord& /*job*/) {}

void on_attempt_finished(State& state, const JobRecord& job) {
  if (!hooks_of(*state.config).controller_epilog.empty() && !job.allocation.shares.empty()) {
    run_program_surely(state, "EpilogSlurmctld", controller_script(state, job, true), chain_of(job, kScripts));
  }
}

}  // namespace sluice::core
