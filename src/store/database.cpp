#include "store/database.h"

#include "store/postgres/driver.h"
#include "store/sqlite.h"

namespace sluice::store {

Result<Database> Database::open(const Location& location, Access access) {
  if (!location.is_shared()) return open_file(location.file(), access);
  return postgres::open_database(location, {.writes = access == Access::Write});
}

Result<> Database::scan(const char* sql, const OnRow& on_row) {
  return transaction([&] { return driver_->scan(sql, on_row); });
}

Result<> Database::run_while(const char* sql, std::initializer_list<Value> values,
                             const std::function<Result<bool>(const Row&)>& on_row) {
  bool stopped = false;
  const auto outcome = run(sql, values, [&](const Row& row) -> Result<> {
    const auto more = on_row(row);
    if (!more) return fail(more.error());
    stopped = !*more;
    return stopped ? fail(Error{}) : Result<>();
  });
  return stopped ? Result<>() : outcome;
}

Result<> Database::transaction(const std::function<Result<>()>& work) {
  if (in_transaction_) return work();
  auto outcome = driver_->begin();
  in_transaction_ = true;
  if (outcome) outcome = work();
  in_transaction_ = false;
  if (outcome) outcome = driver_->commit();
  if (!outcome) driver_->roll_back();
  return outcome;
}

}  // namespace sluice::store
