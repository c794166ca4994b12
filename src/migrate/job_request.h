// What a job asked for, worked back from what Slurm shows of it.
#pragma once

#include <string>
#include <vector>

#include "migrate/slurm.h"
#include "model/job_spec.h"

namespace sluice::migrate {

struct ShownJob {
  const Fields& listed;   // By squeue, between delimiters: its owner can forge none of these.
  std::string_view text;  // By scontrol.
  std::string_view script;
  std::string_view submit_line;
  const Environment& environment;
};

// It is held, and has no array and no dependency. Adds to `doubts` what its owner should check.
Result<JobSpec> request_of(const ShownJob& job, Instant now, std::vector<std::string>& doubts);

// From the file in StateSaveLocation, since no command shows it. Unset if that cannot be read.
std::optional<Environment> read_environment(const Slurm& slurm, JobId id);

}  // namespace sluice::migrate
