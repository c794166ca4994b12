// The processes in which SPANK plugins run on a node.
#include <dirent.h>
#include <fcntl.h>
#include <grp.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <tuple>

#include "base/text.h"
#include "spank/guard.h"
#include "supervisor/plugin_host.h"
#include "supervisor/task_tools.h"
#include "wire/published_plugins.h"

namespace sluice::supervisor {
namespace {

using spank::Hook;
using spank::Stack;

constexpr const char* kSpeaker = "slurmstepd";
constexpr const char* kPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

[[noreturn]] void give_up(std::string_view why, int status) {
  spank::write_verdict(format("{}: error: {}{}\n", kSpeaker, why.starts_with("spank: ") ? "" : "spank: ", why));
  ::_exit(status);
}

void require(Stack& stack, Hook hook, int status) {
  if (const auto failure = stack.call(hook)) give_up(failure->message, failure->blames_job ? kJobFault : status);
}

void mention(Stack& stack, Hook hook) {
  if (const auto failure = stack.call(hook)) stack.say("error: " + failure->message);
}

// Before any plugin has opened one.
std::vector<int> open_descriptors() {
  std::vector<int> all;
  DIR* folder = ::opendir("/proc/self/fd");
  if (folder == nullptr) give_up("cannot list descriptors", kJobFault);
  while (const dirent* entry = ::readdir(folder)) {
    const auto fd = parse_number<int>(entry->d_name);
    if (fd > STDERR_FILENO && fd != ::dirfd(folder)) all.push_back(*fd);
  }
  ::closedir(folder);
  return all;
}

void close_all_but(const std::vector<int>& descriptors, std::initializer_list<int> kept) {
  for (const int fd : descriptors) {
    if (std::ranges::count(kept, fd) == 0) ::close(fd);
  }
}

// With the user's effective ids.
void call_user_init(Stack& stack, const wire::Identity& user, int status) {
  const bool switches = ::geteuid() == 0;
  const gid_t own_group = ::getegid();
  if (switches && (::setgroups(user.groups.size(), user.groups.data()) != 0 || ::setegid(user.gid) != 0 ||
                   ::seteuid(user.uid) != 0)) {
    give_up("cannot become the user", kJobFault);
  }
  require(stack, Hook::UserInit, status);
  if (switches && (::seteuid(0) != 0 || ::setegid(own_group) != 0 || ::setgroups(0, nullptr) != 0)) {
    give_up("cannot become root again", kJobFault);
  }
}

class TaskInterlude final : public Interlude {
 public:
  TaskInterlude(Stack& stack, const Hosting& hosting, std::size_t task, const std::vector<int>& inherited)
      : stack_(stack), hosting_(hosting), task_(task), inherited_(inherited) {}

  // The task's own files are not open yet.
  void while_privileged(const ProcessPlan& plan) override {
    close_all_but(inherited_, {plan.kept_descriptor, hosting_.messages});
    stack_.task = task_;
    stack_.job->place->tasks[task_].pid = ::getpid();
    set_variables(stack_.variables, plan.variables);
    const UniqueFd own_errors(::fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 3));
    ::dup2(hosting_.messages, STDERR_FILENO);
    require(stack_, Hook::TaskInitPrivileged, 1);
    ::dup2(own_errors.get(), STDERR_FILENO);
    if (task_ == 0) earlier_ = take_messages(hosting_.messages);
    ::close(hosting_.messages);
  }

  void before_program(ProcessPlan& plan) override {
    std::ignore = write_all(STDERR_FILENO, earlier_);
    require(stack_, Hook::TaskInit, 1);
    const auto& command = hosting_.tasks[task_].command;
    auto& words = plan.arguments;
    const bool is_bare = words == command;
    if (words.size() >= command.size() && std::equal(command.rbegin(), command.rend(), words.rbegin())) {
      words.insert(words.end() - std::ssize(command), stack_.command_prefix.begin(), stack_.command_prefix.end());
    } else if (!stack_.command_prefix.empty()) {
      give_up("no words can be put before a command in an OCI container", 1);
    }
    plan.shared_variables.reset();
    plan.variables = stack_.variables;
    std::erase_if(plan.variables, [](const std::string& variable) { return variable.starts_with("SLURM_TASK_PID="); });
    if (is_bare) plan.programs = program_candidates(words.front(), plan.variables);
    run_wrapper_here(plan);
  }

 private:
  Stack& stack_;
  const Hosting& hosting_;
  std::size_t task_;
  const std::vector<int>& inherited_;
  std::string earlier_;
};

// Through a process that exits at once, so that the task becomes the supervisor's child.
pid_t fork_task(Stack& stack, Hosting& hosting, std::size_t task, const std::vector<int>& inherited) {
  const pid_t between = ::fork();
  if (between == 0) {
    const pid_t pid = hosting.fence.lend_pids() == 0 ? ::fork() : -1;
    if (pid != 0) {
      hosting.pids[task] = pid;
      ::_exit(0);
    }
    if (char go = 0; ::read(hosting.gate, &go, 1) != 1) ::_exit(1);
    // What it would inherit as its standard error is the host's.
    ::dup2(STDIN_FILENO, STDERR_FILENO);
    TaskInterlude interlude(stack, hosting, task, inherited);
    hosting.tasks[task].process->run_here(interlude);
  }
  while (between > 0 && ::waitpid(between, nullptr, 0) < 0 && errno == EINTR) {
  }
  if (hosting.pids[task] <= 0) give_up("cannot start a process", kJobFault);
  return hosting.pids[task];
}

void begin_process() {
  sigset_t none;
  ::sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);
  ::setenv("PATH", kPath, 0);
}

Stack& load(const HostPlugins& site, spank::Context context, const char* speaker, int status) {
  const auto loaded = Stack::load(site, context, speaker);
  if (!loaded) give_up(describe(loaded.error()), status);
  return **loaded;
}

// It is told of the job as a Prolog is.
void run_job_script(const HostPlugins& site, Hook hook) {
  Stack& stack = load(site, spank::Context::JobScript, "slurmd", kNodeFault);
  Variables all;
  for (char** variable = environ; *variable != nullptr; ++variable) all.emplace_back(*variable);
  stack.inherit_control(all, spank::kPrologPrefix);
  const auto number = [&](std::string_view name) {
    return parse_number<std::uint32_t>(spank::find_variable(all, name).value_or(""));
  };
  stack.job = {.id = number("SLURM_JOB_ID").value_or(0),
               .uid = number("SLURM_JOB_UID").value_or(kUnlimited),
               .gid = number("SLURM_JOB_GID").value_or(kUnlimited),
               .array_id = number("SLURM_ARRAY_JOB_ID").value_or(0),
               .array_task = number("SLURM_ARRAY_TASK_ID").value_or(kUnlimited - 1),
               .restarts = number("SLURM_JOB_RESTART_COUNT").value_or(0)};
  require(stack, hook, kNodeFault);
}

// It says when it is ready, and lasts until the daemon closes its standard input.
void run_beside_daemon(const HostPlugins& site) {
  const UniqueFd daemon(::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3));
  ::dup2(STDOUT_FILENO, STDIN_FILENO);
  Stack& stack = load(site, spank::Context::Slurmd, "slurmd", kNodeFault);
  require(stack, Hook::Init, kNodeFault);
  // A service manager may stop the whole unit at once.
  std::signal(SIGTERM, SIG_IGN);
  std::signal(SIGPIPE, SIG_IGN);
  std::ignore = write_all(daemon.get(), "r");
  for (char byte = 0; ::read(daemon.get(), &byte, 1) < 0 && errno == EINTR;) {
  }
  mention(stack, Hook::SlurmdExit);
}

}  // namespace

void host_plugins(Hosting& hosting) {
  ::dup2(hosting.messages, STDERR_FILENO);
  begin_process();
  const auto inherited = open_descriptors();
  // As in Slurm, only a batch script's failure is held against the node.
  const int fault = hosting.facts.step == kBatchStep ? kNodeFault : kJobFault;
  Stack& stack = load(hosting.site, spank::Context::Remote, kSpeaker, fault);
  stack.verbosity = -1;
  stack.job = hosting.facts;
  stack.variables = hosting.variables;
  stack.inherit_control(stack.variables, spank::kJobPrefix);
  if (!hosting.keeps_control_variables) {
    std::erase_if(stack.variables, [](const std::string& variable) { return variable.starts_with(spank::kJobPrefix); });
  }
  require(stack, Hook::Init, fault);
  if (const auto given = stack.give_noted(); !given) give_up(describe(given.error()), kJobFault);
  require(stack, Hook::InitPostOpt, kJobFault);
  call_user_init(stack, hosting.user, fault);

  auto& tasks = stack.job->place->tasks;
  for (std::size_t task = 0; task < tasks.size(); ++task) tasks[task].pid = fork_task(stack, hosting, task, inherited);
  close_all_but(inherited, {hosting.ready, hosting.ends});
  for (stack.task = 0; *stack.task < tasks.size(); ++*stack.task) require(stack, Hook::TaskPostFork, fault);
  std::ignore = write_all(hosting.ready, "r");
  for (TaskEnd end; true;) {
    const auto count = ::read(hosting.ends, &end, sizeof end);
    if (count < 0 && errno == EINTR) continue;
    if (count != sizeof end) break;
    stack.task = end.task;
    tasks[end.task].status = end.status;
    mention(stack, Hook::TaskExit);
  }
  stack.task.reset();
  mention(stack, Hook::Exit);
  ::_exit(0);
}

std::optional<int> run_plugin_tool(std::span<const std::string> arguments) {
  if (arguments.size() != 3 || arguments[0] != wire::kPluginTool) return std::nullopt;
  begin_process();
  const auto site = wire::published_plugins(arguments[2]);
  if (!site) give_up(describe(site.error()), kNodeFault);
  const auto own = site->value_or(HostPlugins{});
  if (arguments[1] == "slurmd") {
    run_beside_daemon(own);
  } else {
    run_job_script(own, arguments[1] == "prolog" ? Hook::JobProlog : Hook::JobEpilog);
  }
  return 0;
}

}  // namespace sluice::supervisor
