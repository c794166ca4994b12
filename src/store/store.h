// The controller's durable state. One thread at a time may use a Store, or a HistoryReader.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/error.h"
#include "model/batch.h"
#include "model/queries.h"

namespace sluice::store {

// Each call is one short transaction, so that a slow reader never makes the log grow.
class HistoryReader {
 public:
  virtual ~HistoryReader() = default;
  // Up to `limit` attempts above `after`, ascending; none at the end. It uses indexes for the query's ids (of jobs,
  // arrays and heterogeneous leaders), names and window, and may return more than matches: the caller filters.
  virtual Result<std::vector<JobPtr>> page(const HistoryQuery& query, AttemptId after, std::size_t limit) = 0;
  // Of live jobs too; by step id.
  virtual Result<std::vector<StepRecord>> steps(AttemptId attempt) = 0;
  virtual Result<std::string> blob(const std::string& digest) = 0;
};

class Store {
 public:
  virtual ~Store() = default;
  virtual Result<StoredState> load() = 0;
  // Durable on success. After a failure (DiskFull, if that was the cause) only load() tells what was kept.
  virtual Result<> commit(const Batch& batch) = 0;
  // Whether there is room for a commit of some size again. Changes no record.
  virtual Result<> probe() = 0;
  // Keeps the most recently used in memory, within a bound.
  virtual Result<std::shared_ptr<const std::string>> blob(const std::string& digest) = 0;
  // Any thread may call it.
  virtual Result<std::unique_ptr<HistoryReader>> open_reader() = 0;
};

// Creates the file, with mode 0600, if there is none. Refuses a network file system, a store that another controller
// has open, and a schema from a later release.
Result<std::unique_ptr<Store>> open_sqlite(const std::string& path);
// Changes nothing, and does not mind a controller.
Result<StoredState> read_sqlite(const std::string& path);

// The key of a blob.
std::string digest_of(std::string_view bytes);

}  // namespace sluice::store
