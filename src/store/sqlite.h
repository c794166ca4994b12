// SQLite's C interface, with ownership and Results.
#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <variant>

#include "base/error.h"

struct sqlite3;
struct sqlite3_stmt;

namespace sluice::store {

// Bytes are bound as blobs, since users' text need not be UTF-8.
using Value = std::variant<std::nullptr_t, std::int64_t, std::string_view>;

// Its bytes last until the next row.
class Row {
 public:
  explicit Row(sqlite3_stmt* statement) : statement_(statement) {}
  std::int64_t number(int column) const;
  std::string_view bytes(int column) const;
  Value value(int column) const;
  int columns() const;

 private:
  sqlite3_stmt* statement_;
};

class Database {
 public:
  enum class Access { Read, Write };
  using OnRow = std::function<Result<>(const Row&)>;

  // The file must exist.
  static Result<Database> open(const std::string& path, Access access);

  // Any number of statements, for one use.
  Result<> run_script(const std::string& sql);
  // `sql` is a literal; it is compiled once.
  Result<> run(const char* sql, std::initializer_list<Value> values = {}, const OnRow& on_row = nullptr);
  Result<> run_with(const char* sql, std::span<const Value> values, const OnRow& on_row = nullptr);
  // Makes a statement that was put together as good as a literal. Users' text must never be part of it.
  const char* keep(std::string sql) { return kept_.insert(std::move(sql)).first->c_str(); }
  // Stops at the first row for which `on_row` gives false.
  Result<> run_while(const char* sql, std::initializer_list<Value> values,
                     const std::function<Result<bool>(const Row&)>& on_row);
  // The first column of the last row; 0 if there is none.
  Result<std::int64_t> number(const char* sql, std::initializer_list<Value> values = {});
  // Commits if `work` succeeds, else rolls back. One within another is only a part of that, and must make it fail.
  Result<> transaction(const std::function<Result<>()>& work);

  // The failure of the last call on handle(), which gave `status`.
  std::unexpected<Error> failure(int status) const;
  sqlite3* handle() const { return handle_.get(); }
  const std::string& path() const { return path_; }

 private:
  struct Release {
    void operator()(sqlite3* handle) const;
    void operator()(sqlite3_stmt* statement) const;
  };

  std::string path_;
  bool in_transaction_ = false;
  std::unordered_set<std::string> kept_;
  std::unique_ptr<sqlite3, Release> handle_;
  std::unordered_map<const char*, std::unique_ptr<sqlite3_stmt, Release>> statements_;
};

}  // namespace sluice::store
