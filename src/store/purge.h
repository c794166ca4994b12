// Finds the records that a policy makes old, and archives them. It only reads the store: what it hands out for deleting
// is safely in a file by then, if it was to be.
#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "store/archive_file.h"
#include "store/history_cursor.h"
#include "store/plain_tables.h"

namespace sluice::store {

class Purge {
 public:
  Purge(Location location, std::string cluster, RetentionPolicy policy, Instant now);

  bool done() const { return stages_.empty(); }
  // Reads one short slice. Most parcels are empty, since a file is written only once it is full or the last.
  Result<Parcel> advance();
  const std::vector<std::string>& files() const { return files_; }

 private:
  struct Stage {
    RecordKind kind;
    Instant cutoff;
  };

  // Each returns whether the stage has more.
  Result<bool> read_steps(Instant cutoff);
  Result<bool> read_jobs(Instant cutoff);
  Result<bool> read_rows(const PlainTable& table, Instant cutoff);
  Result<> add_job(const JobRecord& job, const StoredAttempt& stored);
  Result<> add_blob(Archive& archive, const std::string& digest, const JobRecord& job);
  bool is_full() const;
  bool is_archived() const;
  Result<> write_files();

  Location location_;
  std::string cluster_;
  RetentionPolicy policy_;
  std::deque<Stage> stages_;
  std::optional<Database> database_;
  // Where each stage goes on.
  StepKey last_step_;
  std::unique_ptr<HistoryCursor> jobs_;
  std::int64_t last_row_ = 0;
  bool usage_sealed_ = false;

  Parcel parcel_;
  Archive records_;
  Archive scripts_;
  Archive environments_;
  std::set<std::string> digests_;
  std::size_t bytes_ = 0;
  std::vector<std::string> files_;
};

}  // namespace sluice::store
