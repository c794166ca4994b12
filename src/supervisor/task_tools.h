// Parts of a task that need more than a few system calls. The supervisor's own program does them, as the user.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "supervisor/process.h"

namespace sluice::supervisor {

// A task's prologs or its epilogs. Either may be empty.
struct TaskHooks {
  std::string of_site;
  std::string of_user;
  Seconds timeout = 0;
  bool empty() const { return of_site.empty() && of_user.empty(); }
};

// Makes the plan's process run the site's prolog and the user's first, and apply what they print. With
// `wait_for_children` the process lasts as long as any descendant of the command.
void wrap_task(ProcessPlan& plan, const TaskHooks& prologs, bool wait_for_children);
// If the plan is a wrapped one, does its work in this process and never returns. For a fork of the supervisor that a
// plugin may have moved into a container, where the supervisor's program cannot be loaded.
void run_wrapper_here(ProcessPlan& plan);
// Makes it run the user's epilog, and then the site's.
void run_epilogs(ProcessPlan& plan, const TaskHooks& epilogs);
// Makes the plan's process copy its input to its output, with a rank's label on each line.
void run_labeller(ProcessPlan& plan, std::uint32_t rank, std::uint32_t tasks);

// For main(): the exit status, if the arguments are those of such a process.
std::optional<int> run_task_tool(std::span<const std::string> arguments);

}  // namespace sluice::supervisor
