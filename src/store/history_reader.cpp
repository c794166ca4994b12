#include "store/history_reader.h"

#include "store/records.h"

namespace sluice::store {
namespace {

constexpr std::size_t kStepBytesAtOnce = 128 << 10;

class SqliteHistoryReader final : public HistoryReader {
 public:
  explicit SqliteHistoryReader(Database database) : database_(std::move(database)) {}

  Result<> at_once(const std::function<Result<>()>& work) override { return database_.transaction(work); }

  std::unique_ptr<HistoryCursor> search(HistorySearch search) override {
    return open_cursor(database_, std::move(search));
  }

  Result<std::optional<StepId>> steps(AttemptId attempt, StepId first, std::vector<std::string>& steps) override {
    struct {
      std::optional<StepId> next;
      std::size_t bytes = 0;
    } read;
    SLUICE_TRY(database_.run_while("SELECT id, record FROM steps WHERE key = ? AND attempt = ? AND id >= ? ORDER BY id",
                                   {to_column(attempt.job), attempt.number, first}, [&](const Row& row) {
                                     if (read.bytes >= kStepBytesAtOnce) read.next = static_cast<StepId>(row.number(0));
                                     if (!read.next) read.bytes += steps.emplace_back(row.bytes(1)).size();
                                     return !read.next;
                                   }));
    return read.next;
  }

  Result<std::string> blob(const std::string& digest) override { return read_blob(database_, digest); }

 private:
  Database database_;
};

}  // namespace

Result<std::unique_ptr<HistoryReader>> open_history_reader(const std::string& path) {
  auto database = Database::open(path, Database::Access::Read);
  if (!database) return fail(database.error());
  return std::make_unique<SqliteHistoryReader>(std::move(*database));
}

}  // namespace sluice::store
