#include "store/history_reader.h"

#include "store/records.h"
#include "store/steps_ahead.h"

namespace sluice::store {
namespace {

constexpr std::size_t kStepBytesAtOnce = 128 << 10;
constexpr std::int64_t kStepsAtOnce = 1024;

class SqlHistoryReader final : public HistoryReader {
 public:
  explicit SqlHistoryReader(Database database) : database_(std::move(database)) {}

  Result<> at_once(const std::function<Result<>()>& work) override {
    if (database_.location().is_shared()) ahead_.emplace();
    auto outcome = database_.transaction(work);
    ahead_.reset();
    return outcome;
  }

  std::unique_ptr<HistoryCursor> search(HistorySearch search) override {
    return open_cursor(database_, std::move(search));
  }

  Result<std::optional<StepId>> steps(AttemptId attempt, StepId first, std::vector<std::string>& steps) override {
    const auto taken = ahead_ && first == 0 ? ahead_->take(database_, attempt, kStepBytesAtOnce, steps) : false;
    if (!taken) return fail(taken.error());
    if (*taken) return std::nullopt;
    struct {
      std::optional<StepId> next;
      std::size_t bytes = 0;
      std::int64_t rows = 0;
    } read;
    SLUICE_TRY(database_.run_while(
        "SELECT id, record FROM steps WHERE key = ? AND attempt = ? AND id >= ? ORDER BY id LIMIT ?",
        {to_column(attempt.job), attempt.number, first, kStepsAtOnce + 1}, [&](const Row& row) {
          const bool is_full = read.bytes >= kStepBytesAtOnce || ++read.rows > kStepsAtOnce;
          if (is_full) read.next = static_cast<StepId>(row.number(0));
          if (!read.next) read.bytes += steps.emplace_back(row.bytes(1)).size();
          return !read.next;
        }));
    return read.next;
  }

  Result<std::string> blob(const std::string& digest) override { return read_blob(database_, digest); }

  Result<std::uint64_t> size_bytes() override { return database_.driver().size_bytes(); }

 private:
  Database database_;
  std::optional<StepsAhead> ahead_;
};

}  // namespace

Result<std::unique_ptr<HistoryReader>> open_history_reader(const Location& location) {
  auto database = Database::open(location, Database::Access::Read);
  if (!database) return fail(database.error());
  return std::make_unique<SqlHistoryReader>(std::move(*database));
}

}  // namespace sluice::store
