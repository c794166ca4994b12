// The only code that writes the history tables. docs/architecture.md describes them.
#pragma once

#include <algorithm>
#include <set>
#include <string>
#include <utility>

#include "model/history_edit.h"
#include "store/records.h"

namespace sluice::store {

// A row's number orders it by key and attempt, so that a listing reads the table from end to end.
using Place = std::int64_t;
constexpr int kAttemptBits = 24;
constexpr std::uint32_t kLastAttempt = (1U << kAttemptBits) - 1;
// A row of history_spans covers 1,024 keys. Fewer make every window slower to find, and more make it less exact.
constexpr int kSpanBits = 10 + kAttemptBits;

inline Place place_of(AttemptId attempt) {
  return to_column(attempt.job) << kAttemptBits | std::min(attempt.number, kLastAttempt);
}
inline AttemptId attempt_at(Place place) {
  return {static_cast<JobKey>(place >> kAttemptBits), static_cast<std::uint32_t>(place & kLastAttempt)};
}

// An entry of PostgreSQL's index has room for less than the longest name.
inline std::string_view as_indexed(std::string_view name) { return name.substr(0, 1024); }

class HistoryWriter {
 public:
  explicit HistoryWriter(JobWriter& jobs) : jobs_(jobs) {}

  // Inserts or replaces.
  Result<> add(Database& database, const JobRecord& job);
  // All but `released_blobs`.
  Result<> apply(Database& database, const HistoryEdit& edit);
  // After a failed transaction, whose rows may not be there.
  void forget();

 private:
  struct Span {
    std::int64_t number = -1;
    Instant first_submit = 0;
    Instant last_end = 0;
  };

  Result<> remove(Database& database, AttemptId attempt);
  Result<> amend_stored(Database& database, AttemptId attempt, const Amendment& amendment);
  Result<> widen_span(Database& database, const Span& span);

  JobWriter& jobs_;
  // What is known to be stored already.
  Span span_;
  std::set<std::pair<UserId, std::string>> users_;
};

}  // namespace sluice::store
