// Parts of a task that need more than a few system calls. The supervisor's own program does them, as the user.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "supervisor/process.h"

namespace sluice::supervisor {

// Makes the plan's process run `prolog` first, if there is one, and apply what that prints. With `wait_for_children`
// the process lasts as long as any descendant of the command.
void wrap_task(ProcessPlan& plan, const std::string& prolog, bool wait_for_children);
// Makes the plan's process copy its input to its output, with a rank's label on each line.
void run_labeller(ProcessPlan& plan, std::uint32_t rank, std::uint32_t tasks);

// For main(): the exit status, if the arguments are those of such a process.
std::optional<int> run_task_tool(std::span<const std::string> arguments);

}  // namespace sluice::supervisor
