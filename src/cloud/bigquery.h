// A BigQuery table with a row for each attempt of a job.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "model/cluster.h"
#include "model/job.h"

namespace sluice::cloud {

class GoogleClient;

class JobsTable {
 public:
  struct Refusal {
    JobPtr job;
    std::string why;
  };

  JobsTable(BigQuerySettings settings, std::string cluster);
  ~JobsTable();

  // It blocks, and makes the table if there is none. After a failure, some rows may have arrived all the same.
  Result<std::vector<Refusal>> insert(std::span<const JobPtr> jobs);
  // From any thread.
  void hang_up();
  const BigQuerySettings& settings() const { return settings_; }

 private:
  Result<> post(const std::string& rows, std::span<const JobPtr> jobs, std::vector<Refusal>& refusals);
  Result<> create();

  BigQuerySettings settings_;
  std::string cluster_;
  std::string tables_url_;
  std::string table_;
  std::unique_ptr<GoogleClient> client_;
};

}  // namespace sluice::cloud
