// Values in PostgreSQL's binary format.
#pragma once

#include <memory>
#include <string>

#include "store/driver.h"

struct pg_result;

namespace sluice::store::postgres {

// As the server numbers them.
enum class Type : unsigned { Unknown = 0, Bytes = 17, Number = 20, BytesArray = 1001, NumberArray = 1016 };

// A parameter of a statement. It may point into the value that it was made from.
class Parameter {
 public:
  explicit Parameter(const Value& value);
  Parameter(Type type, std::string bytes) : type_(type), own_(std::move(bytes)) {}

  Type type() const { return type_; }
  // Its data is null for NULL.
  std::string_view bytes() const { return own_.empty() ? borrowed_ : own_; }

 private:
  Type type_ = Type::Unknown;
  std::string own_;
  std::string_view borrowed_;
};

// One column's values of several rows.
class Array {
 public:
  explicit Array(Type element) : element_(element) {}
  // False if it is of another type.
  bool add(const Value& value);
  std::size_t bytes() const { return elements_.size(); }
  // Leaves it empty.
  Parameter take();

 private:
  Type element_;
  std::uint32_t count_ = 0;
  std::string elements_;
};

// What a statement gave.
class Rows {
 public:
  Rows() = default;
  explicit Rows(pg_result* result) : result_(result) {}

  pg_result* get() const { return result_.get(); }
  int count() const;
  std::size_t bytes() const;
  Result<> visit(const OnRow& on_row) const;

 private:
  struct Clear {
    void operator()(pg_result* result) const;
  };
  std::unique_ptr<pg_result, Clear> result_;
};

}  // namespace sluice::store::postgres
