// Gives past jobs their keys and associations, charges them, and writes them to history.
#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "core/state.h"
#include "importer/import.h"
#include "importer/job_file.h"
#include "store/past_records.h"
#include "store/store.h"

namespace sluice::importer {

class JobWriter {
 public:
  JobWriter(core::State& state, store::Store& store, store::Database& database, Progress& progress)
      : state_(state), store_(store), database_(database), progress_(progress) {}

  Result<> write(std::vector<PastJob> jobs);
  // Adds what is left to the state's batch.
  Result<> finish();

 private:
  // Returns whether the job is new.
  Result<bool> identify(JobRecord& job);
  Result<> join_array(JobRecord& job);
  void charge(JobRecord& job);

  core::State& state_;
  store::Store& store_;
  store::Database& database_;
  Progress& progress_;
  std::optional<JobId> highest_stored_;
  store::Purged purged_;
  JobId highest_ = 0;
  Instant first_submit_ = kForever;
  // Of the jobs that are not in the store yet.
  std::unordered_multimap<JobId, store::PastAttempt> unwritten_;
  std::unordered_map<JobId, JobKey> arrays_;
};

}  // namespace sluice::importer
