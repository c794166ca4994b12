#include "store/history_reader.h"

#include <limits>
#include <map>

#include "store/records.h"

namespace sluice::store {
namespace {

// Each takes the key and attempt to start after, the last key worth having, the limit, and then its own values.
#define SLUICE_ATTEMPTS(index, condition)                     \
  "SELECT key, attempt, rowid FROM history INDEXED BY " index \
  " WHERE (key, attempt) > (?1, ?2) AND key <= ?3 AND " condition " ORDER BY key, attempt LIMIT ?4"
constexpr const char* kById = SLUICE_ATTEMPTS("history_by_id", "id = ?5");
constexpr const char* kByFamily = SLUICE_ATTEMPTS("history_by_family", "family = ?5");
constexpr const char* kByName = SLUICE_ATTEMPTS("history_by_name", "name = ?5");
constexpr const char* kInWindow = SLUICE_ATTEMPTS("sqlite_autoindex_history_1", "end_time >= ?5 AND submit_time <= ?6");
#undef SLUICE_ATTEMPTS

// The lowest attempts that any of several searches finds, and their rows.
class Candidates {
 public:
  Candidates(Database& database, AttemptId after, std::size_t limit)
      : database_(database), after_(after), limit_(limit) {}

  Result<> search(const char* sql, auto... values) {
    const auto last_key =
        rows_.size() < limit_ ? std::numeric_limits<std::int64_t>::max() : to_column(rows_.rbegin()->first.job);
    return database_.run(
        sql, {to_column(after_.job), after_.number, last_key, static_cast<std::int64_t>(limit_), Value(values)...},
        [this](const Row& row) -> Result<> {
          rows_[{static_cast<JobKey>(row.number(0)), static_cast<std::uint32_t>(row.number(1))}] = row.number(2);
          if (rows_.size() > limit_) rows_.erase(std::prev(rows_.end()));
          return {};
        });
  }

  const std::map<AttemptId, std::int64_t>& rows() const { return rows_; }

 private:
  Database& database_;
  AttemptId after_;
  std::size_t limit_;
  std::map<AttemptId, std::int64_t> rows_;
};

Result<> search(Candidates& found, const HistoryQuery& query) {
  for (const auto& ref : query.filter.jobs) {
    SLUICE_TRY(found.search(kById, ref.id));
    SLUICE_TRY(found.search(kByFamily, ref.id));
  }
  if (!query.filter.jobs.empty()) return {};
  for (const auto& name : query.filter.names) SLUICE_TRY(found.search(kByName, to_lower(name)));
  if (!query.filter.names.empty()) return {};
  return found.search(kInWindow, query.since, query.until);
}

class SqliteHistoryReader final : public HistoryReader {
 public:
  explicit SqliteHistoryReader(Database database) : database_(std::move(database)) {}

  Result<std::vector<JobPtr>> page(const HistoryQuery& query, AttemptId after, std::size_t limit) override {
    std::vector<JobPtr> jobs;
    if (limit != 0) SLUICE_TRY(database_.transaction([&] { return read_page(jobs, query, after, limit); }));
    return jobs;
  }

  Result<std::vector<StepRecord>> steps(AttemptId attempt) override {
    std::vector<StepRecord> steps;
    SLUICE_TRY(database_.run("SELECT record FROM steps WHERE key = ? AND attempt = ? ORDER BY id",
                             {to_column(attempt.job), attempt.number}, decode_each_into(steps)));
    return steps;
  }

  Result<std::string> blob(const std::string& digest) override { return read_blob(database_, digest); }

 private:
  Result<> read_page(std::vector<JobPtr>& jobs, const HistoryQuery& query, AttemptId after, std::size_t limit) {
    // The first page skips all that lies before the oldest job in the window.
    if (after == AttemptId{} && query.since > 0 && query.filter.jobs.empty()) {
      const auto first =
          database_.number("SELECT min(key) FROM history INDEXED BY history_by_end WHERE end_time >= ?", {query.since});
      if (!first) return fail(first.error());
      if (*first == 0) return {};
      after = {static_cast<JobKey>(*first - 1), kUnlimited};
    }
    Candidates found(database_, after, limit);
    SLUICE_TRY(search(found, query));
    JobReader reader(database_);
    for (const auto& [attempt, row_id] : found.rows()) {
      SLUICE_TRY(database_.run("SELECT record, spec, spec_id FROM history WHERE rowid = ?", {row_id},
                               [&](const Row& row) { return reader.append(jobs, row); }));
    }
    return {};
  }

  Database database_;
};

}  // namespace

Result<std::unique_ptr<HistoryReader>> open_history_reader(const std::string& path) {
  auto database = Database::open(path, Database::Access::Read);
  if (!database) return fail(database.error());
  return std::make_unique<SqliteHistoryReader>(std::move(*database));
}

}  // namespace sluice::store
