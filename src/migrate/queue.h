// Slurm's queue, and the pending jobs in it as they could be submitted.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "migrate/slurm.h"
#include "model/job.h"

namespace sluice::migrate {

struct PendingJob {
  JobId id = 0;
  Owner owner;
  Instant submit_time = 0;
  Hold hold = Hold::None;  // In Slurm.
  std::vector<JobSpec> components;
  std::string script;
  Environment environment;
  std::vector<std::string> doubts;
  std::string obstacle;  // Why it stays behind.
};

struct Queue {
  std::vector<PendingJob> pending;  // By id.
  std::set<JobId> started;          // With the ids of their arrays.
};

Result<Queue> read_queue(const Slurm& slurm, Instant now);

}  // namespace sluice::migrate
