#include <pwd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <climits>

#include "base/process.h"
#include "base/signals.h"
#include "cli/command.h"
#include "cli/srun/allocation.h"
#include "cli/srun/child_process.h"
#include "cli/srun/terminal.h"
#include "cli/srun/x11.h"
#include "cli/submit/site_plugins.h"
#include "cli/submit/submission.h"

namespace sluice::cli {
namespace {

constexpr std::int64_t kBellAfterMs = 10'000;
constexpr std::string_view kInteractiveStepOptions = "--interactive --preserve-env --pty $SHELL";

struct SallocOptions {
  bool no_shell = false;
  std::optional<bool> bell;
  std::optional<int> kill_signal;  // 0: the one that suits the session.
};

Verdict no_shell(SallocOptions& options, const OptionValue& value) { return read_flag(value, options.no_shell); }

Verdict bell(SallocOptions& options, const OptionValue& value) {
  bool given = false;
  SLUICE_TRY(read_flag(value, given));
  if (given) options.bell = value.flag == "bell";
  return {};
}

Verdict kill_command(SallocOptions& options, const OptionValue& value) {
  options.kill_signal = value.present ? parse_signal(value.text) : 0;
  return options.kill_signal ? Verdict() : refuse();
}

constexpr OwnOption<SallocOptions> kSallocOptions[] = {
    {{"no-shell", 0, "", "", "leave the allocation for later steps, and exit"}, no_shell},
    {{"bell", 0, "", "SALLOC_BELL", "ring when the allocation is granted"}, bell},
    {{"no-bell", 0, "", "SALLOC_NO_BELL", "never ring"}, bell},
    {{"kill-command", 'K', "[SIGNAL]", "SALLOC_KILL_CMD", "signal the command if the job is revoked"}, kill_command},
};

std::string user_shell() {
  if (const auto shell = environment_value("SHELL").value_or(""); !shell.empty()) return std::string(shell);
  const auto* user = ::getpwuid(::getuid());
  return user != nullptr && *user->pw_shell != '\0' ? user->pw_shell : "/bin/sh";
}

std::vector<std::string> default_command(const NodeSettings& settings, Variables& variables) {
  if (!settings.use_interactive_step) return {user_shell()};
  set_variables(variables, {"SHELL=" + user_shell()});
  std::array<char, PATH_MAX> self{};
  const bool found = ::readlink("/proc/self/exe", self.data(), self.size() - 1) > 0;
  std::string_view options = settings.interactive_step_options;
  if (options.empty()) options = kInteractiveStepOptions;
  return {"/bin/sh", "-c", format("exec \"$0\" srun {}", options), found ? self.data() : "sluice"};
}

Variables command_variables(const wire::AllocationState& state, const JobRequest& request) {
  std::vector<JobPtr> components;
  components.reserve(state.components.size());
  for (const auto& view : state.components) components.push_back(view.job);
  auto variables = own_variables();
  drop_job_variables(variables);
  set_variables(variables, job_variables(*components.front(), state.settings.cluster_name));
  set_variables(variables, component_variables(components, state.settings.cluster_name));
  if (!working_cluster().empty()) set_variables(variables, {"SLURM_WORKING_CLUSTER=" + working_cluster()});
  if (!request.memory_binding.empty()) set_variables(variables, {"SLURM_MEM_BIND=" + request.memory_binding});
  return variables;
}

// The user's command while it has the allocation. It shares salloc's process group, so the keyboard's signals reach
// both; an interactive shell takes the terminal for itself.
class Session {
 public:
  Session(OwnedAllocation& job, pid_t child, const Component<SallocOptions>& options, bool in_foreground)
      : job_(job), child_(child), options_(options), in_foreground_(in_foreground) {}

  // Nothing if salloc's terminal hung up first.
  std::optional<ExitStatus> run(const SignalWatch& signals) {
    for (Poller poller; !exit_ && !hung_up_; poller.wait()) {
      if (job_.end() && !std::exchange(revoked_, true)) on_revocation();
      job_.watch(poller);
      signals.watch(poller, [this](int signal) { on_signal(signal); });
    }
    take_terminal();
    return exit_;
  }

 private:
  void on_revocation() const {
    if (!options_.request.quiet) {
      print_notice(job_.end() == JobState::Timeout
                       ? format("Job {} has exceeded its time limit and its allocation has been revoked.", job_.id())
                       : format("Job allocation {} has been revoked.", job_.id()));
    }
    const auto signal = options_.own.kill_signal;
    if (signal) signal_command(*signal != 0 ? *signal : in_foreground_ ? SIGHUP : SIGTERM);
  }

  void signal_command(int signal) const {
    ::kill(child_, signal);
    ::kill(child_, SIGCONT);
  }

  void on_signal(int signal) {
    if (signal == SIGTERM || signal == SIGHUP) signal_command(signal);
    hung_up_ = signal == SIGHUP;
    int status = 0;
    if (signal != SIGCHLD || ::waitpid(child_, &status, WNOHANG | WUNTRACED) != child_) return;
    if (!WIFSTOPPED(status)) {
      exit_ = exit_status_of(status);
    } else if (const auto group = ::getpgid(child_);
               in_foreground_ && ::tcgetpgrp(STDIN_FILENO) == group && group != ::getpgrp()) {
      stop_with(group);
    }
  }

  // A shell has suspended itself. The one above must see salloc stop, and gets it back with `fg`.
  void stop_with(pid_t group) const {
    take_terminal();
    ::kill(0, SIGTSTP);
    if (::tcgetpgrp(STDIN_FILENO) == ::getpgrp()) ::tcsetpgrp(STDIN_FILENO, group);
    ::kill(-group, SIGCONT);
  }

  // Only from the command, or from a group that is gone: never from the shell above.
  void take_terminal() const {
    const auto holder = in_foreground_ ? ::tcgetpgrp(STDIN_FILENO) : -1;
    if (holder > 0 && (holder == child_ || ::kill(-holder, 0) != 0)) ::tcsetpgrp(STDIN_FILENO, ::getpgrp());
  }

  OwnedAllocation& job_;
  pid_t child_;
  const Component<SallocOptions>& options_;
  bool in_foreground_;
  std::optional<ExitStatus> exit_;
  bool hung_up_ = false;
  bool revoked_ = false;
};

int status_of(ExitStatus exit) {
  const int signal = static_cast<int>(exit.signal);
  if (signal == 0) return static_cast<int>(exit.code);
  if (signal == SIGHUP || signal == SIGINT || signal == SIGQUIT || signal == SIGKILL) return 0;
  return 1;
}

int run_command(OwnedAllocation& job, const Component<SallocOptions>& options, const SignalWatch& signals) {
  auto variables = command_variables(job.state(), options.request);
  const auto command = options.operands.empty() ? default_command(job.state().settings, variables) : options.operands;
  const auto& work_dir = options.request.spec.work_dir;
  const bool moves = options.request.origin("chdir").has_value();
  if (moves) set_variables(variables, {"PWD=" + work_dir});
  const bool in_foreground = ::tcgetpgrp(STDIN_FILENO) == ::getpgrp();
  const TerminalModes modes(in_foreground ? STDIN_FILENO : -1);
  const auto child = moves && ::chdir(work_dir.c_str()) != 0 ? fail_errno(format("chdir({})", printable(work_dir)))
                                                             : start_child(command, variables);
  if (!child) print_error(describe(child.error()));
  const auto exit = child ? Session(job, *child, options, in_foreground).run(signals) : ExitStatus{.code = 1};
  if (!job.end()) {
    if (!options.request.quiet) print_notice(format("Relinquishing job allocation {}", job.id()));
    job.release(exit.value_or(ExitStatus{}), !exit, true);
  }
  return exit ? status_of(*exit) : 1;
}

// Leaves in the last component the options that reach onward.
OrExit<Submit> make_submission(std::span<Component<SallocOptions>> components, const std::string& line) {
  auto& last = components.back();
  std::vector<JobRequest> requests;
  for (auto& [request, own, operands] : components) {
    requests.push_back(request);
    last.own.no_shell |= own.no_shell;
    if (!last.own.bell) last.own.bell = own.bell;
    if (!last.own.kill_signal) last.own.kill_signal = own.kill_signal;
  }
  auto specs = finish_components(requests, line);
  if (!specs) return std::unexpected(specs.error());
  last.request = std::move(requests.back());
  for (auto& spec : *specs) {
    spec.kind = last.own.no_shell ? JobKind::Detached : JobKind::Salloc;
    if (!last.operands.empty()) spec.command = last.operands.front();
    if (!spec.name.empty()) continue;
    spec.name = last.own.no_shell ? "no-shell" : "interactive";
  }
  return Submit{.components = std::move(*specs)};
}

OrExit<int> allocate(int argc, char** argv) {
  const auto line = submit_line(argc, argv);
  auto components = parse_job_command<SallocOptions>(kSalloc, kSallocOptions, argc, argv);
  if (!components) return std::unexpected(components.error());
  SLUICE_TRY(finish_plugin_options());
  auto submission = make_submission(*components, line);
  if (!submission) return std::unexpected(submission.error());
  const auto& options = components->back();
  const auto inform = [&](std::string_view text) { options.request.quiet ? void() : print_notice(text); };
  Client client;
  SLUICE_TRY(choose_cluster(client, *submission));

  DisplayForwarder display;
  SLUICE_TRY(display.find_display(submission->components));
  OwnedAllocation job(client, "Job submit/allocate failed");
  const auto asked_ms = now_ms();
  SLUICE_TRY(job.submit(std::move(*submission), options.request.immediate));
  ::signal(SIGCHLD, SIG_DFL);
  note_submitted(job.id());
  const SignalWatch signals({SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGPIPE, SIGCHLD, SIGTTOU});
  bool waited = false;
  SLUICE_TRY(job.await_start(signals, options.request.quiet, [&] {
    waited = true;
    inform(format("Pending job allocation {}", job.id()));
    inform(format("job {} queued and waiting for resources", job.id()));
  }));
  if (waited) inform(format("job {} has been allocated resources", job.id()));
  display.start(job.address());
  inform(format("Granted job allocation {}", job.id()));
  if (job.was_configured()) {
    inform("Waiting for resource configuration");
    inform(format("Nodes {} are ready for job", job.state().components.front().job->allocation.node_list));
  }
  if (options.own.bell.value_or(now_ms() - asked_ms > kBellAfterMs) && ::isatty(STDOUT_FILENO) != 0) {
    print("\a");
    flush_output();
  }
  return options.own.no_shell ? 0 : run_command(job, options, signals);
}

int run_salloc(int argc, char** argv) {
  open_standard_streams();
  const auto status = allocate(argc, argv);
  return status ? *status : status.error();
}

const Command kSallocCommand{"salloc", with_site_plugins<kSalloc, run_salloc>};

}  // namespace
}  // namespace sluice::cli
