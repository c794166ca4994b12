#include "store/sqlite.h"

#include <sqlite3.h>

#include <cerrno>
#include <tuple>
#include <unordered_map>

#include "base/text.h"

namespace sluice::store {
namespace {

constexpr int kBusyTimeoutMs = 5000;
constexpr std::int64_t kApplicationId = 0x536c7563;  // "Sluc"

int bind(sqlite3_stmt* statement, int place, const Value& value) {
  if (const auto* number = std::get_if<std::int64_t>(&value)) return sqlite3_bind_int64(statement, place, *number);
  const auto* bytes = std::get_if<std::string_view>(&value);
  if (bytes == nullptr) return sqlite3_bind_null(statement, place);
  return sqlite3_bind_blob64(statement, place, bytes->empty() ? "" : bytes->data(), bytes->size(), SQLITE_STATIC);
}

class SqliteRow final : public Row {
 public:
  explicit SqliteRow(sqlite3_stmt* statement) : statement_(statement) {}

  std::int64_t number(int column) const override { return sqlite3_column_int64(statement_, column); }

  std::string_view bytes(int column) const override {
    const auto* data = static_cast<const char*>(sqlite3_column_blob(statement_, column));
    return {data, static_cast<std::size_t>(sqlite3_column_bytes(statement_, column))};
  }

  Value value(int column) const override {
    const int type = sqlite3_column_type(statement_, column);
    return type == SQLITE_NULL ? Value(nullptr) : type == SQLITE_INTEGER ? Value(number(column)) : Value(bytes(column));
  }

  int columns() const override { return sqlite3_column_count(statement_); }

 private:
  sqlite3_stmt* statement_;
};

class SqliteDriver final : public Driver {
 public:
  SqliteDriver(std::string path, sqlite3* handle) : path_(std::move(path)), handle_(handle) {}

  const std::string& name() const override { return path_; }
  sqlite3* handle() const { return handle_.get(); }

  Result<> run(const char* sql, std::span<const Value> values, const OnRow& on_row) override {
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
      if (status == SQLITE_ROW && on_row) outcome = on_row(SqliteRow(statement));
    }
    if (outcome && status != SQLITE_DONE) outcome = failure(status);
    sqlite3_reset(statement);
    return outcome;
  }

  Result<> scan(const char* sql, const OnRow& on_row) override { return run(sql, {}, on_row); }

  Result<> run_script(const std::string& sql) override {
    const int status = sqlite3_exec(handle(), sql.c_str(), nullptr, nullptr, nullptr);
    if (status != SQLITE_OK) return failure(status);
    return {};
  }

  Result<> begin() override { return execute("BEGIN"); }
  Result<> commit() override { return execute("COMMIT"); }
  void roll_back() override {
    if (sqlite3_get_autocommit(handle()) == 0) std::ignore = execute("ROLLBACK");
  }

  Result<Version> version() override {
    const auto application = number("PRAGMA application_id");
    const auto found = application ? number("PRAGMA user_version") : application;
    if (!found) return fail(found.error());
    return Version{*application != kApplicationId && number("SELECT count(*) FROM sqlite_schema") != 0,
                   static_cast<std::size_t>(*found)};
  }

  Result<> set_version(std::size_t version) override {
    return run_script(format("PRAGMA application_id = {}; PRAGMA user_version = {}", kApplicationId, version));
  }

  Result<std::int64_t> last_id(std::string_view table) override {
    return number("SELECT seq FROM sqlite_sequence WHERE name = CAST(? AS TEXT)", {table});
  }

  Result<> raise_last_id(std::string_view table, std::int64_t id) override {
    SLUICE_TRY(execute("DELETE FROM sqlite_sequence WHERE name = CAST(? AS TEXT) AND seq < ?", {table, id}));
    return execute(
        "INSERT INTO sqlite_sequence SELECT name, ?2 FROM sqlite_schema WHERE name = CAST(?1 AS TEXT) "
        "AND sql LIKE '%AUTOINCREMENT%' AND name NOT IN (SELECT name FROM sqlite_sequence)",
        {table, id});
  }

  Result<std::int64_t> size_bytes() override {
    return number("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size");
  }

  // It writes to the log and rolls back. The checkpoint lets the log start over, if the database has room again.
  Result<> probe(std::int64_t bytes) override {
    SLUICE_TRY(execute("PRAGMA wal_checkpoint(RESTART)"));
    SLUICE_TRY(begin());
    auto outcome = execute("INSERT INTO specs (spec) VALUES (zeroblob(?))", {bytes});
    if (const int status = sqlite3_db_cacheflush(handle()); outcome && status != SQLITE_OK) {
      outcome = failure(status & 0xff);
    }
    roll_back();
    return outcome;
  }

  std::unexpected<Error> failure(int status) const {
    // A failed commit rolls back at once, and SQLite may then not have noted errno.
    const int noted = sqlite3_system_errno(handle());
    const int cause = noted != 0 ? noted : errno;
    const bool from_system = status == SQLITE_IOERR || status == SQLITE_CANTOPEN;
    const bool full = status == SQLITE_FULL || (from_system && (cause == ENOSPC || cause == EDQUOT || cause == EFBIG));
    return fail(full ? ErrorCode::DiskFull : ErrorCode::Other, format("{}: {}", path_, sqlite3_errstr(status)));
  }

 private:
  struct Release {
    void operator()(sqlite3* handle) const { sqlite3_close_v2(handle); }
    void operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }
  };

  Result<> execute(const char* sql, std::initializer_list<Value> values = {}) { return run(sql, values, nullptr); }

  std::string path_;
  std::unique_ptr<sqlite3, Release> handle_;
  std::unordered_map<const char*, std::unique_ptr<sqlite3_stmt, Release>> statements_;
};

}  // namespace

Result<Database> open_file(const std::string& path, Database::Access access) {
  const int mode = access == Database::Access::Write ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY;
  sqlite3* handle = nullptr;
  const int status = sqlite3_open_v2(path.c_str(), &handle, mode | SQLITE_OPEN_NOMUTEX, nullptr);
  auto driver = std::make_unique<SqliteDriver>(path, handle);
  if (status != SQLITE_OK) return driver->failure(status);
  sqlite3_busy_timeout(handle, kBusyTimeoutMs);
  return Database(Location(path), std::move(driver));
}

sqlite3* handle_of(Database& file) { return dynamic_cast<SqliteDriver&>(file.driver()).handle(); }

std::unexpected<Error> failure_of(Database& file, int status) {
  return dynamic_cast<SqliteDriver&>(file.driver()).failure(status);
}

}  // namespace sluice::store
