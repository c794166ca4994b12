// All in which SQLite and PostgreSQL differ.
#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "base/error.h"

namespace sluice::store {

// Bytes are bound as blobs, since users' text need not be UTF-8. They sort as memcmp() has it.
using Value = std::variant<std::nullptr_t, std::int64_t, std::string_view>;

// Its bytes last until the next row. NULL is 0, or empty.
class Row {
 public:
  virtual std::int64_t number(int column) const = 0;
  virtual std::string_view bytes(int column) const = 0;
  virtual Value value(int column) const = 0;
  virtual int columns() const = 0;

 protected:
  ~Row() = default;
};

using OnRow = std::function<Result<>(const Row&)>;

// Statements are in SQLite's dialect, as far as postgres/dialect.h knows it.
class Driver {
 public:
  struct Version {
    bool is_foreign = false;  // It has tables, and they are not Sluice's.
    std::size_t number = 0;
  };

  virtual ~Driver() = default;
  // For messages.
  virtual const std::string& name() const = 0;

  // In a transaction, the failure of a statement without `on_row` may show only at a later call.
  virtual Result<> run(const char* sql, std::span<const Value> values, const OnRow& on_row) = 0;
  // A query with more rows than should be in memory at once. Only in a transaction.
  virtual Result<> scan(const char* sql, const OnRow& on_row) = 0;
  virtual Result<> run_script(const std::string& sql) = 0;
  virtual Result<> begin() = 0;
  virtual Result<> commit() = 0;
  // Does nothing if there is no transaction.
  virtual void roll_back() = 0;

  virtual Result<Version> version() = 0;
  virtual Result<> set_version(std::size_t number) = 0;
  // The highest id that a table has given to a row, even if that row is gone. 0 for a table that may reuse ids.
  virtual Result<std::int64_t> last_id(std::string_view table) = 0;
  virtual Result<> raise_last_id(std::string_view table, std::int64_t id) = 0;
  virtual Result<std::int64_t> size_bytes() = 0;
  // Whether so much can be written. Changes no record.
  virtual Result<> probe(std::int64_t bytes) = 0;

 protected:
  // The first column of the last row; 0 if there is none.
  Result<std::int64_t> number(const char* sql, std::initializer_list<Value> values = {}) {
    std::int64_t found = 0;
    SLUICE_TRY(run(sql, values, [&](const Row& row) -> Result<> {
      found = row.number(0);
      return {};
    }));
    return found;
  }

  friend class Database;
};

}  // namespace sluice::store
