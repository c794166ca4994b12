// SPANK's remote context. Plugins hand their state to tasks by fork, and may block, crash or change their process, so
// they live in a child of the supervisor, the host. It forks the tasks, which the supervisor then adopts.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "spank/stack.h"
#include "supervisor/family.h"
#include "wire/published_plugins.h"

namespace sluice::supervisor {

struct HostedTask {
  std::vector<std::string> command;  // The user's own, which ends the plan's arguments.
  std::unique_ptr<Process> process;
  std::vector<UniqueFd> descriptors;  // That the process's plan names.
  std::function<void(pid_t)> on_start;
  Family::OnEnd on_end;
};

// What the host's process starts with.
struct Hosting {
  HostPlugins site;
  const wire::Identity& user;
  const Fence& fence;
  spank::JobFacts facts;
  Variables variables;
  bool keeps_control_variables = false;
  std::vector<HostedTask> tasks;
  int messages = -1;  // Its standard error: a file in memory.
  int ready = -1;     // It writes a byte once `pids` is filled.
  int gate = -1;      // Each task reads a byte before it goes on.
  int ends = -1;      // A TaskEnd for each task.
  pid_t* pids = nullptr;
};

struct TaskEnd {
  std::uint32_t task = 0;
  int status = 0;
};

// Exit statuses of the host.
constexpr int kJobFault = 1;
constexpr int kNodeFault = wire::kPluginNodeFault;

// In plugin_process.cpp.
[[noreturn]] void host_plugins(Hosting& hosting);
// What has been written to the file, and not taken before.
std::string take_messages(int file);
// For main(): the exit status, if the arguments are those of SPANK's job_script or slurmd context.
std::optional<int> run_plugin_tool(std::span<const std::string> arguments);

class PluginHost {
 public:
  struct Events {
    std::function<void(std::string text)> say;
    std::function<void(std::string why, bool node_fault)> fail;
  };

  PluginHost(Hosting hosting, Family& family, Events events)
      : hosting_(std::move(hosting)), family_(family), events_(std::move(events)) {}

  // `on_end` comes even if the task never starts.
  Result<> add(std::uint32_t rank, std::vector<std::string> command, ProcessPlan plan,
               std::function<void(pid_t)> on_start, Family::OnEnd on_end);
  void start();
  // Before each wait.
  void tend(Poller& poller, bool is_ending);

 private:
  Result<> fork_host();
  void adopt_tasks();
  void on_task_end(std::uint32_t task, const Ended& ended);
  void on_host_end(const Ended& ended);
  void drop_tasks();

  Hosting hosting_;
  Family& family_;
  Events events_;
  pid_t host_ = 0;
  std::shared_ptr<pid_t> pids_;
  UniqueFd messages_;
  UniqueFd ready_;
  UniqueFd gate_;
  UniqueFd ends_;
  std::size_t running_ = 0;
  bool adopted_ = false;
  bool killed_ = false;
};

}  // namespace sluice::supervisor
