#pragma once

#include <optional>
#include <string>

#include "model/job.h"
#include "model/spread.h"

namespace sluice {

struct StepRecord {
  AttemptId attempt;
  StepId id = 0;
  std::string name;
  JobState state = JobState::Running;
  Instant start_time = 0;
  Instant end_time = 0;
  Seconds time_limit = 0;
  std::string node_list;
  std::uint32_t nodes = 0;
  std::uint32_t tasks = 0;
  std::uint32_t cpus = 0;
  Megabytes memory = 0;
  std::string distribution;
  std::string submit_line;
  std::string srun_host;
  std::uint32_t srun_pid = 0;
  ExitStatus exit;
  Usage usage;
  Spreads spreads;  // Empty for one task, of which `usage` tells all.
  TresList gres;    // By name, and by name and type.
  std::string cpu_frequency;
  std::string container;  // These three as in JobSpec.
  std::string container_id;
  std::string container_type;
};

// "0", "batch", "extern" or "interactive"
std::string step_name(StepId id);
std::optional<StepId> parse_step_id(std::string_view text);
// A batch job's script as a step, once it has started. It is derived, which saves a stored row for each job.
std::optional<StepRecord> batch_step_of(const JobRecord& job);

}  // namespace sluice
