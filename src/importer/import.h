// Brings a Slurm site's records into a store.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "model/cluster.h"
#include "store/location.h"

namespace sluice::core {
struct State;
}
namespace sluice::store {
class Database;
}

namespace sluice::importer {

struct Progress {
  std::uint64_t account_records = 0;  // Added or changed.
  std::uint64_t jobs = 0;
  std::uint64_t uncharged = 0;  // Of `jobs`, those without an association.
  std::uint64_t known = 0;      // Passed over, as are the unfinished.
  std::uint64_t unfinished = 0;
  std::uint64_t bytes_read = 0;
  std::uint64_t bytes = 0;
  JobId next_job_id = 0;
};

struct Import {
  store::Location location;
  ClusterConfig config;
  std::string config_digest;
  std::vector<std::string> files;
  std::string delimiter;
  std::function<void(const Progress&)> on_progress;
  // If set, it makes further changes after the files, in the same transaction.
  std::function<Result<>(core::State&, store::Database&)> then;
};

// All files or none. No controller may have the store.
Result<Progress> import_files(const Import& task);
// Reads them, and changes nothing. `jobs` counts those that the store has already too.
Result<Progress> check_files(const Import& task);

}  // namespace sluice::importer
