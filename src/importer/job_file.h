// sacct's output as records of jobs and steps.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "importer/sacct_line.h"
#include "model/step.h"

namespace sluice::importer {

// Without keys, or the ids of its association and QOS.
struct PastJob {
  std::shared_ptr<JobRecord> job;
  std::shared_ptr<JobSpec> spec;  // The job's.
  std::vector<StepRecord> steps;
};

inline bool has_ended(const JobRecord& job) { return is_over(job.state) && job.end_time != 0; }

class JobFile {
 public:
  JobFile(TableFile& file, SacctLineReader lines, std::string cluster)
      : file_(file), lines_(std::move(lines)), cluster_(std::move(cluster)) {}

  // Up to `limit` jobs, those that have not ended too; none at the end.
  Result<std::vector<PastJob>> read(std::size_t limit);

 private:
  Result<> check(SacctLine& line) const;
  Result<PastJob> make_job(const SacctLine& line);
  Result<> add_step(const SacctLine& line);
  Owner owner_of(const SacctLine& line);

  TableFile& file_;
  SacctLineReader lines_;
  std::string cluster_;
  std::optional<PastJob> open_;  // More of its steps may follow.
  std::unordered_map<std::string, std::pair<UserId, GroupId>> users_;
};

}  // namespace sluice::importer
