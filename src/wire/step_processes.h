// scontrol listpids and pidinfo. A node daemon answers for its own host, without the controller.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "model/job.h"

namespace sluice::wire {

// Answer: ProcessList, of the caller's own jobs unless the caller is an administrator.
struct ListProcesses {
  std::optional<JobRef> job;
  std::optional<std::uint32_t> pid;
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
