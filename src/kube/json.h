// An immutable JSON value. It keeps Boost.JSON's headers out of the other files. Reading what is absent gives null.
#pragma once

#include <boost/json/fwd.hpp>
#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace sluice::kube {

using Texts = std::vector<std::string>;
using TextMap = std::map<std::string, std::string>;

class Json {
 public:
  // NOLINTBEGIN(google-explicit-constructor)
  Json() = default;
  Json(std::string_view text);
  Json(const char* text) : Json(std::string_view(text)) {}
  Json(const std::string& text) : Json(std::string_view(text)) {}
  template <std::integral Number>
  Json(Number number) : Json(std::same_as<Number, bool> ? flag(number != 0) : whole(number)) {}
  Json(const std::vector<Json>& items);
  Json(const Texts& items);
  Json(const TextMap& members);
  // NOLINTEND(google-explicit-constructor)

  static Result<Json> parse(std::string_view text);
  static Json member(std::string_view key, const Json& value);

  explicit operator bool() const;
  bool operator==(const Json& other) const;
  // A part keeps the whole document alive, unless it is copied.
  Json operator[](std::string_view key) const;
  Json at(std::string_view dotted_path) const;
  Json copy() const;
  Json or_else(const Json& other) const { return *this ? *this : other; }

  // Numbers and flags as they are written.
  std::string text() const;
  std::int64_t number(std::int64_t otherwise = 0) const;
  bool is_true() const;
  bool is_list() const;
  std::vector<Json> items() const;
  std::map<std::string, Json> members() const;
  Texts texts() const;
  TextMap text_map() const;

  // Objects are merged member by member. Anything else in `patch` replaces what is here.
  Json with(const Json& patch) const;
  // Whether it has all that `part` has. What is empty, false or 0 there may be absent here, as Kubernetes leaves it
  // out.
  bool includes(const Json& part) const;
  std::string dump() const;
  // Twelve hex digits that tell versions apart.
  std::string digest() const;

 private:
  using Value = boost::json::value;

  static Json of(Value value);
  static Json flag(bool value);
  static Json whole(std::int64_t value);
  Json part(const Value& value) const;
  const Value& value() const;

  friend Json shape(std::string_view pattern, std::initializer_list<Json> values);

  std::shared_ptr<const Value> value_;
};

// `pattern` is JSON in which $1, $2 and so on stand for the values. Members and items that are null are left out.
Json shape(std::string_view pattern, std::initializer_list<Json> values = {});
// The items of the lists, and any other value itself, less the nulls.
Json list_of(std::initializer_list<Json> parts);
inline Json only_if(bool condition, const Json& value) { return condition ? value : Json(); }

}  // namespace sluice::kube
