// A connection to either kind of store, with ownership and Results.
#pragma once

#include <functional>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <unordered_set>
#include <utility>

#include "store/driver.h"
#include "store/location.h"

namespace sluice::store {

class Database {
 public:
  enum class Access { Read, Write };

  // It must exist. A reader of PostgreSQL connects at its first use, and again after it has lost its connection.
  static Result<Database> open(const Location& location, Access access);
  Database(Location location, std::unique_ptr<Driver> driver)
      : location_(std::move(location)), driver_(std::move(driver)) {}

  // Any number of statements, for one use.
  Result<> run_script(const std::string& sql) { return driver_->run_script(sql); }
  // `sql` is a literal; it is compiled once. Rows come in no order but the one that it asks for.
  Result<> run(const char* sql, std::initializer_list<Value> values = {}, const OnRow& on_row = nullptr) {
    return driver_->run(sql, values, on_row);
  }
  Result<> run_with(const char* sql, std::span<const Value> values, const OnRow& on_row = nullptr) {
    return driver_->run(sql, values, on_row);
  }
  // For a query of any number of rows.
  Result<> scan(const char* sql, const OnRow& on_row);
  // Makes a statement that was put together as good as a literal. Users' text must never be part of it.
  const char* keep(std::string sql) { return kept_.insert(std::move(sql)).first->c_str(); }
  // Stops at the first row for which `on_row` gives false.
  Result<> run_while(const char* sql, std::initializer_list<Value> values,
                     const std::function<Result<bool>(const Row&)>& on_row);
  // The first column of the last row; 0 if there is none.
  Result<std::int64_t> number(const char* sql, std::initializer_list<Value> values = {}) {
    return driver_->number(sql, values);
  }
  // Commits if `work` succeeds, else rolls back. One within another is only a part of that, and must make it fail.
  Result<> transaction(const std::function<Result<>()>& work);

  Driver& driver() { return *driver_; }
  const Location& location() const { return location_; }
  const std::string& name() const { return driver_->name(); }

 private:
  Location location_;
  bool in_transaction_ = false;
  std::unordered_set<std::string> kept_;
  std::unique_ptr<Driver> driver_;
};

}  // namespace sluice::store
