#include "store/steps_ahead.h"

#include <algorithm>

#include "store/records.h"

namespace sluice::store {

bool StepsAhead::has_all_of(AttemptId attempt) const {
  return attempt >= from_ && (has_last_row_ || (!rows_.empty() && attempt < rows_.back().attempt));
}

Result<> StepsAhead::read_from(Database& database, AttemptId attempt) {
  // Reading on is wasted where the wanted attempts lie far apart.
  const bool is_near = uses_ > 1 || (!rows_.empty() && rows_.back().attempt == attempt);
  limit_ = std::clamp(is_near ? limit_ * 4 : limit_ / 2, kFewestRows, kMostRows);
  from_ = attempt;
  rows_.clear();
  has_last_row_ = false;
  uses_ = 0;
  SLUICE_TRY(database.run(
      "SELECT key, attempt, record FROM steps WHERE (key, attempt) >= (?, ?) ORDER BY key, attempt, id LIMIT ?",
      {to_column(attempt.job), attempt.number, limit_}, [&](const Row& row) {
        rows_.push_back({{static_cast<JobKey>(row.number(0)), static_cast<std::uint32_t>(row.number(1))},
                         std::string(row.bytes(2))});
        return Result<>();
      }));
  has_last_row_ = std::ssize(rows_) < limit_;
  return {};
}

Result<bool> StepsAhead::take(Database& database, AttemptId attempt, std::size_t most_bytes,
                              std::vector<std::string>& steps) {
  if (!has_all_of(attempt)) SLUICE_TRY(read_from(database, attempt));
  if (!has_all_of(attempt)) return false;
  ++uses_;
  const auto own = std::ranges::equal_range(rows_, attempt, {}, &Stored::attempt);
  std::size_t bytes = 0;
  for (const auto& step : own) bytes += step.record.size();
  if (bytes > most_bytes) return false;
  for (const auto& step : own) steps.push_back(step.record);
  return true;
}

}  // namespace sluice::store
