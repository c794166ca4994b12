#include "supervisor/task_tools.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <tuple>

#include "base/file.h"
#include "base/site_program.h"
#include "base/text.h"
#include "model/job_environment.h"
#include "model/limits.h"
#include "steps/line_labeller.h"

namespace sluice::supervisor {
namespace {

// It works after an upgrade has replaced the file, and where the user cannot enter its folder.
constexpr const char* kOwnProgram = "/proc/self/exe";
constexpr const char* kOwnName = "sluice-task";
constexpr const char* kRunTool = "--run";
constexpr const char* kWaitTool = "--run-and-wait";
constexpr const char* kLabelTool = "--label";
constexpr const char* kEpilogTool = "--epilogs";

int complain(std::string_view message, int status) {
  std::ignore = write_all(STDERR_FILENO, format("slurmstepd: error: {}\n", message));
  return status;
}

int label_lines(std::uint32_t rank, std::uint32_t tasks) {
  steps::LineLabeller labeller(rank, tasks);
  std::array<char, 65536> chunk;
  while (true) {
    const auto count = ::read(STDIN_FILENO, chunk.data(), chunk.size());
    std::string lines;
    if (count > 0) {
      labeller.add({chunk.data(), static_cast<std::size_t>(count)}, lines);
    } else {
      labeller.flush(lines, true);
    }
    if (!write_all(STDOUT_FILENO, lines)) return 1;
    if (count <= 0) return 0;
  }
}

ProgramResult run_beside_task(const std::string& path, std::string_view context, const std::string& timeout) {
  SiteProgram program{.command = {path},
                      .timeout = parse_number<Seconds>(timeout).value_or(0),
                      .kept_bytes = kMaxEnvironmentBytes,
                      .shares_context = true};
  for (char** variable = environ; *variable != nullptr; ++variable) program.variables.emplace_back(*variable);
  set_variables(program.variables, {format("SLURM_SCRIPT_CONTEXT={}", context)});
  return run_site_program(std::move(program));
}

void apply_prolog_line(std::string_view line) {
  const auto [verb, rest] = split_once(line, ' ');
  if (!rest) return;
  if (verb == "print") {
    std::ignore = write_all(STDOUT_FILENO, format("{}\n", *rest));
  } else if (verb == "unset") {
    ::unsetenv(std::string(trim(*rest)).c_str());
  } else if (const auto [name, value] = split_once(*rest, '='); verb == "export" && value) {
    ::setenv(std::string(trim(name)).c_str(), std::string(*value).c_str(), 1);
  }
}

int execute(std::span<const std::string> command) {
  std::vector<char*> arguments;
  for (const std::string& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);
  ::execvp(arguments.front(), arguments.data());
  if (errno == ENOENT) ::execv(arguments.front(), arguments.data());
  const int error = errno;
  return complain(format("execve(): {}: {}", command.front(), std::strerror(error)), error);
}

// Ends as the command did. Signals reach the command by themselves, so this process takes none.
int execute_and_wait(std::span<const std::string> command) {
  sigset_t all;
  sigset_t before;
  ::sigfillset(&all);
  ::sigprocmask(SIG_SETMASK, &all, &before);
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  const pid_t task = ::fork();
  if (task < 0) return complain(format("fork(): {}", std::strerror(errno)), 1);
  if (task == 0) {
    ::sigprocmask(SIG_SETMASK, &before, nullptr);
    ::setenv("SLURM_TASK_PID", std::to_string(::getpid()).c_str(), 1);
    return execute(command);
  }
  int task_status = 0;
  int status = 0;
  for (pid_t pid = 0; (pid = ::wait(&status)) > 0;) {
    if (pid == task) task_status = status;
  }
  if (WIFSIGNALED(task_status)) {
    ::prctl(PR_SET_DUMPABLE, 0);
    ::sigdelset(&all, WTERMSIG(task_status));
    ::sigprocmask(SIG_SETMASK, &all, nullptr);
    ::raise(WTERMSIG(task_status));
  }
  return WEXITSTATUS(task_status);
}

}  // namespace

void wrap_task(ProcessPlan& plan, const TaskHooks& prologs, bool wait_for_children) {
  if (prologs.empty() && !wait_for_children) return;
  plan.programs = {kOwnProgram};
  plan.arguments.insert(plan.arguments.begin(), {kOwnName, wait_for_children ? kWaitTool : kRunTool,
                                                 std::to_string(prologs.timeout), prologs.of_site, prologs.of_user});
}

void run_wrapper_here(ProcessPlan& plan) {
  if (plan.programs != std::vector<std::string>{kOwnProgram} || plan.arguments.front() != kOwnName) return;
  ::clearenv();
  for (std::string& variable : plan.variables) ::putenv(variable.data());
  ::setenv("SLURM_TASK_PID", std::to_string(::getpid()).c_str(), 1);
  ::_exit(run_task_tool(std::span(plan.arguments).subspan(1)).value_or(1));
}

void run_epilogs(ProcessPlan& plan, const TaskHooks& epilogs) {
  plan.programs = {kOwnProgram};
  plan.arguments = {kOwnName, kEpilogTool, std::to_string(epilogs.timeout), epilogs.of_user, epilogs.of_site};
}

void run_labeller(ProcessPlan& plan, std::uint32_t rank, std::uint32_t tasks) {
  plan.programs = {kOwnProgram};
  plan.arguments = {kOwnName, kLabelTool, std::to_string(rank), std::to_string(tasks)};
}

std::optional<int> run_task_tool(std::span<const std::string> arguments) {
  if (arguments.size() < 3) return std::nullopt;
  const std::string& tool = arguments[0];
  if (tool == kLabelTool) {
    return label_lines(parse_number<std::uint32_t>(arguments[1]).value_or(0),
                       parse_number<std::uint32_t>(arguments[2]).value_or(1));
  }
  if (arguments.size() < 4 || (tool != kRunTool && tool != kWaitTool && tool != kEpilogTool)) return std::nullopt;
  for (const std::string& hook : arguments.subspan(2, 2)) {
    if (hook.empty()) continue;
    const auto result = run_beside_task(hook, tool == kEpilogTool ? "epilog_task" : "prolog_task", arguments[1]);
    if (tool == kEpilogTool) continue;
    if (!result.succeeded()) return complain(format("TaskProlog failed: {}", result.failure), 1);
    for (const auto line : split(result.output, "\n")) apply_prolog_line(line);
  }
  if (arguments.size() == 4) return 0;
  return tool == kWaitTool ? execute_and_wait(arguments.subspan(4)) : execute(arguments.subspan(4));
}

}  // namespace sluice::supervisor
