#include "store/sqlite.h"

#include <sqlite3.h>

#include <cerrno>
#include <tuple>

#include "base/text.h"

namespace sluice::store {
namespace {

constexpr int kBusyTimeoutMs = 5000;

int bind(sqlite3_stmt* statement, int place, const Value& value) {
  if (const auto* number = std::get_if<std::int64_t>(&value)) return sqlite3_bind_int64(statement, place, *number);
  const auto* bytes = std::get_if<std::string_view>(&value);
  if (bytes == nullptr) return sqlite3_bind_null(statement, place);
  return sqlite3_bind_blob64(statement, place, bytes->empty() ? "" : bytes->data(), bytes->size(), SQLITE_STATIC);
}

}  // namespace

std::int64_t Row::number(int column) const { return sqlite3_column_int64(statement_, column); }

std::string_view Row::bytes(int column) const {
  const auto* data = static_cast<const char*>(sqlite3_column_blob(statement_, column));
  return {data, static_cast<std::size_t>(sqlite3_column_bytes(statement_, column))};
}

Value Row::value(int column) const {
  const int type = sqlite3_column_type(statement_, column);
  return type == SQLITE_NULL ? Value(nullptr) : type == SQLITE_INTEGER ? Value(number(column)) : Value(bytes(column));
}

int Row::columns() const { return sqlite3_column_count(statement_); }

void Database::Release::operator()(sqlite3* handle) const { sqlite3_close_v2(handle); }
void Database::Release::operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }

Result<Database> Database::open(const std::string& path, Access access) {
  const int mode = access == Access::Write ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY;
  sqlite3* handle = nullptr;
  const int status = sqlite3_open_v2(path.c_str(), &handle, mode | SQLITE_OPEN_NOMUTEX, nullptr);
  Database database;
  database.path_ = path;
  database.handle_.reset(handle);
  if (status != SQLITE_OK) return database.failure(status);
  sqlite3_busy_timeout(handle, kBusyTimeoutMs);
  return database;
}

Result<> Database::run_script(const std::string& sql) {
  const int status = sqlite3_exec(handle(), sql.c_str(), nullptr, nullptr, nullptr);
  if (status != SQLITE_OK) return failure(status);
  return {};
}

Result<> Database::run(const char* sql, std::initializer_list<Value> values, const OnRow& on_row) {
  return run_with(sql, values, on_row);
}

Result<> Database::run_with(const char* sql, std::span<const Value> values, const OnRow& on_row) {
  auto& compiled = statements_[sql];
  sqlite3_stmt* statement = compiled.get();
  int status = SQLITE_OK;
  if (statement == nullptr) {
    status = sqlite3_prepare_v3(handle(), sql, -1, SQLITE_PREPARE_PERSISTENT, &statement, nullptr);
    compiled.reset(statement);
  }
  for (int place = 0; const auto& value : values) {
    if (status == SQLITE_OK) status = bind(statement, ++place, value);
  }
  Result<> outcome;
  while (outcome && (status == SQLITE_OK || status == SQLITE_ROW)) {
    status = sqlite3_step(statement);
    if (status == SQLITE_ROW && on_row) outcome = on_row(Row(statement));
  }
  if (outcome && status != SQLITE_DONE) outcome = failure(status);
  sqlite3_reset(statement);
  return outcome;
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

Result<std::int64_t> Database::number(const char* sql, std::initializer_list<Value> values) {
  std::int64_t found = 0;
  SLUICE_TRY(run(sql, values, [&](const Row& row) -> Result<> {
    found = row.number(0);
    return {};
  }));
  return found;
}

Result<> Database::transaction(const std::function<Result<>()>& work) {
  if (in_transaction_) return work();
  SLUICE_TRY(run("BEGIN"));
  in_transaction_ = true;
  auto outcome = work();
  in_transaction_ = false;
  if (outcome) outcome = run("COMMIT");
  if (sqlite3_get_autocommit(handle()) == 0) std::ignore = run("ROLLBACK");
  return outcome;
}

std::unexpected<Error> Database::failure(int status) const {
  // A failed commit rolls back at once, and SQLite may then not have noted errno.
  const int noted = sqlite3_system_errno(handle());
  const int cause = noted != 0 ? noted : errno;
  const bool from_system = status == SQLITE_IOERR || status == SQLITE_CANTOPEN;
  const bool full = status == SQLITE_FULL || (from_system && (cause == ENOSPC || cause == EDQUOT || cause == EFBIG));
  return fail(full ? ErrorCode::DiskFull : ErrorCode::Other, format("{}: {}", path_, sqlite3_errstr(status)));
}

}  // namespace sluice::store
