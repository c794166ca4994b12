// The controller's durable state. One thread at a time may use a Store, or a HistoryReader.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "model/batch.h"
#include "store/history_cursor.h"

namespace sluice::store {

class HistoryReader {
 public:
  virtual ~HistoryReader() = default;
  // Runs `work` in one transaction. It must be short, since the log cannot start over meanwhile.
  virtual Result<> at_once(const std::function<Result<>()>& work) = 0;
  virtual std::unique_ptr<HistoryCursor> search(HistorySearch search) = 0;
  // Appends encoded StepRecords, of live jobs too, by id and from `first` on. Returns the id to go on from, if they
  // are too many for one call.
  virtual Result<std::optional<StepId>> steps(AttemptId attempt, StepId first, std::vector<std::string>& steps) = 0;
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
