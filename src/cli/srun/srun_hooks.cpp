#include "cli/srun/srun_hooks.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <iterator>

#include "base/poller.h"
#include "cli/command.h"
#include "cli/srun/child_process.h"

namespace sluice::cli {
namespace {

bool ends_within(pid_t child, Seconds timeout) {
  const UniqueFd handle(static_cast<int>(::syscall(SYS_pidfd_open, child, 0)));
  if (!handle || timeout >= kForever) return true;
  bool has_ended = false;
  Poller poller;
  for (const Milliseconds deadline = now_ms() + timeout * 1000; !has_ended && now_ms() < deadline; poller.wait()) {
    poller.watch(handle.get(), POLLIN, [&] { has_ended = true; });
    poller.wake_at(deadline);
  }
  return has_ended;
}

// Not as a SiteProgram: it shares srun's streams and terminal.
Result<> run(const SrunHooks& hooks, std::string_view kind, const std::string& program, Seconds timeout) {
  if (program.empty()) return {};
  std::vector<std::string> arguments = {program};
  std::ranges::copy(hooks.command.parts.front().operands, std::back_inserter(arguments));
  auto variables = own_variables();
  if (hooks.own_job != nullptr) {
    const auto& state = hooks.own_job->state();
    set_variables(variables, job_variables(*state.components.front().job, state.settings.cluster_name));
  }
  set_variables(variables, {format("SLURM_SCRIPT_CONTEXT={}_srun", kind)});
  const auto child = start_child(arguments, variables);
  if (!child) return fail(child.error());
  const bool is_late = !ends_within(*child, timeout);
  if (is_late) ::kill(*child, SIGKILL);
  const ExitStatus exit = wait_for_child(*child);
  if (exit == ExitStatus{}) return {};
  return fail(format("srun {} {} {}", kind, printable(program),
                     is_late            ? format("timed out after {} s", timeout)
                     : exit.signal != 0 ? format("was killed by signal {}", exit.signal)
                                        : format("exited with status {}", exit.code)));
}

}  // namespace

Result<> SrunHooks::run_prolog(const std::string& program, Seconds timeout) const {
  return run(*this, "prolog", program, timeout);
}

void SrunHooks::run_epilog(const std::string& program, Seconds timeout) const {
  if (const auto ran = run(*this, "epilog", program, timeout); !ran) print_error(describe(ran.error()));
}

}  // namespace sluice::cli
