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
#include "store/location.h"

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
  virtual Result<std::uint64_t> size_bytes() = 0;
};

class Store {
 public:
  virtual ~Store() = default;
  virtual Result<StoredState> load() = 0;
  // Durable on success. After a failure (DiskFull, if that was the cause) only load() tells what was kept.
  // With a term, even an empty one fails once the lease has passed on.
  virtual Result<> commit(const Batch& batch) = 0;
  // Whether there is room for a commit of some size again. Changes no record.
  virtual Result<> probe() = 0;
  // Keeps the most recently used in memory, within a bound.
  virtual Result<std::shared_ptr<const std::string>> blob(const std::string& digest) = 0;
  // Any thread may call it.
  virtual Result<std::unique_ptr<HistoryReader>> open_reader() = 0;
};

// Creates the tables, and a file of mode 0600, if there are none. Refuses a network file system, a server that loses
// commits, a store that another controller has open, and a schema from a later release. With a term, it takes a shared
// store from the leader before.
Result<std::unique_ptr<Store>> open_store(const Location& location, const std::optional<Term>& term = std::nullopt);
// Changes nothing, and does not mind a controller.
Result<StoredState> read_store(const Location& location);

// The key of a blob.
std::string digest_of(std::string_view bytes);

}  // namespace sluice::store
