// Finds attempts in history, a bounded slice at a time. Between slices it holds no transaction and no statement.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "model/history.h"

namespace sluice::store {

// Of ids, names and users, the first that is given picks the index. The others are for the caller to test.
struct HistorySearch {
  struct Wanted {
    JobKey lowest_key = JobKey::None;
    std::set<std::uint32_t> tasks;  // If any, most other tasks of the array are passed over.
  };
  std::map<JobId, Wanted> ids;     // Of jobs, arrays and heterogeneous leaders.
  bool newest_of_id = false;       // Where an id has wrapped, only its last job.
  std::vector<std::string> names;  // In lower case. Long ones that begin alike find each other.
  std::vector<std::string> users;  // Names or numbers.
  // Attempts that were submitted by `until` and had not ended before `since`.
  Instant since = 0;
  Instant until = kForever;
  AttemptId after;
  std::optional<JobKey> end_key;  // Records from here on are another cluster's, and say nothing about an id.
};

// Its bytes last until the visit returns.
struct StoredAttempt {
  AttemptId attempt;
  UserId uid = 0;
  ListingPlace place;
  std::string_view record;  // Without its spec.
  std::string_view spec;
};

class HistoryCursor {
 public:
  // False leaves the attempt for the next slice, and ends this one.
  using Visit = std::function<Result<bool>(const StoredAttempt&)>;

  virtual ~HistoryCursor() = default;
  // Visits the next attempts, by key and number; perhaps none. Returns whether there may be more.
  virtual Result<bool> advance(const Visit& visit) = 0;
};

class Database;
// The database must outlast each call of advance().
std::unique_ptr<HistoryCursor> open_cursor(Database& database, HistorySearch search);

}  // namespace sluice::store
