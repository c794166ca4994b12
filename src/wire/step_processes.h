// scontrol listpids and pidinfo. A node daemon answers for its own host, without the controller.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/job.h"

namespace sluice::wire {

// Answer: ProcessList, of the caller's own jobs unless the caller is an administrator. The controller answers
// Redirect, for a node on its own host.
struct ListProcesses {
  std::optional<JobRef> job;
  std::optional<std::uint32_t> pid;
  std::string node;  // Picks one of the nodes on the controller's host; by default the first.
};

struct JobProcess {
  std::uint32_t pid = 0;
  JobId job = 0;
  StepId step = 0;
  // Both are unset for a task's descendants.
  std::optional<std::uint32_t> local_rank;
  std::optional<std::uint32_t> rank;
  Instant job_end_time = 0;
};
struct ProcessList {
  std::vector<JobProcess> processes;
};

}  // namespace sluice::wire
