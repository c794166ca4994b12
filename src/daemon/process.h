// Finding and ending a cluster's processes. No process id is ever read from a file.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "base/file.h"
#include "base/own_program.h"

namespace sluice::daemon {

// Undoes whatever the caller's shell had set in this one.
void normalise_process();

// A process, held so that its id cannot come to mean another.
struct Process {
  pid_t pid = 0;
  UniqueFd handle;

  void signal(int number) const;
  bool ends_by(std::chrono::steady_clock::time_point deadline) const;
};

// A daemon holds this lock for life, and the kernel then tells others its id. Children do not inherit it.
Result<UniqueFd> take_pid_lock(const std::string& path);
std::optional<Process> holder_of(const std::string& pid_lock_path);

// This user's supervisors that work in any of these folders.
std::vector<Process> find_supervisors(const std::vector<std::string>& spool_folders);

// SIGTERM, and SIGKILL for those that outlast `grace`; with `whole_trees`, for their descendants too.
Result<> end_processes(const std::vector<Process>& processes, std::chrono::seconds grace, bool whole_trees = false);
// SIGKILL; returns once they have gone.
Result<> kill_processes(const std::vector<Process>& processes);

constexpr std::string_view kSupervisorProgram = "sluice-supervisor";

}  // namespace sluice::daemon
