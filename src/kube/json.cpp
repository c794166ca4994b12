#include "kube/json.h"

#include <algorithm>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

#include "base/text.h"

namespace sluice::kube {
namespace {

namespace json = boost::json;

// Managed fields nest deeply.
constexpr std::size_t kMaxDepth = 128;

void drop_nulls(json::value& value) {
  if (auto* object = value.if_object()) {
    for (auto* member = object->begin(); member != object->end();) {
      drop_nulls(member->value());
      member = member->value().is_null() ? object->stable_erase(member) : member + 1;
    }
  } else if (auto* array = value.if_array()) {
    array->erase(std::remove(array->begin(), array->end(), json::value()), array->end());
    for (auto& item : *array) drop_nulls(item);
  }
}

void merge(json::value& value, const json::value& patch) {
  if (!value.is_object() || !patch.is_object()) {
    if (!patch.is_null()) value = patch;
    return;
  }
  for (const auto& member : patch.get_object()) merge(value.get_object()[member.key()], member.value());
}

}  // namespace

Json::Json(std::string_view text) : Json(of(json::string(text))) {}
Json::Json(const Texts& items) : Json(std::vector<Json>(items.begin(), items.end())) {}

Json::Json(const std::vector<Json>& items) {
  json::array array;
  for (const auto& item : items) array.push_back(item.value());
  *this = of(std::move(array));
}

Json::Json(const TextMap& members) {
  json::object object;
  for (const auto& [key, text] : members) object[key] = text;
  *this = of(std::move(object));
}

Json Json::of(Value value) {
  Json made;
  made.value_ = std::make_shared<const Value>(std::move(value));
  return made;
}

Json Json::flag(bool value) { return of(Value(value)); }
Json Json::whole(std::int64_t value) { return of(Value(value)); }

Json Json::member(std::string_view key, const Json& value) {
  json::object object;
  object[key] = value.value();
  return of(std::move(object));
}

Result<Json> Json::parse(std::string_view text) {
  json::error_code error;
  auto value = json::parse(text, error, {}, {.max_depth = kMaxDepth});
  if (error) return fail(ErrorCode::Malformed, format("that is no JSON: {}", error.message()));
  return of(std::move(value));
}

const Json::Value& Json::value() const {
  static const Value null;
  return value_ ? *value_ : null;
}

Json Json::part(const Value& value) const {
  Json made;
  made.value_ = {value_, &value};
  return made;
}

Json::operator bool() const { return !value().is_null(); }
bool Json::operator==(const Json& other) const { return value() == other.value(); }
Json Json::copy() const { return of(value()); }

Json Json::operator[](std::string_view key) const {
  const auto* found = value().is_object() ? value().get_object().if_contains(key) : nullptr;
  return found != nullptr ? part(*found) : Json();
}

Json Json::at(std::string_view dotted_path) const {
  const auto [first, rest] = split_once(dotted_path, '.');
  return rest ? (*this)[first].at(*rest) : (*this)[first];
}

std::string Json::text() const {
  if (value().is_string()) return std::string(value().get_string());
  return *this && value().is_primitive() ? dump() : "";
}

std::int64_t Json::number(std::int64_t otherwise) const { return value().is_int64() ? value().get_int64() : otherwise; }
bool Json::is_true() const { return value().is_bool() && value().get_bool(); }
bool Json::is_list() const { return value().is_array(); }

std::vector<Json> Json::items() const {
  std::vector<Json> all;
  if (!is_list()) return all;
  for (const auto& item : value().get_array()) all.push_back(part(item));
  return all;
}

std::map<std::string, Json> Json::members() const {
  std::map<std::string, Json> all;
  if (!value().is_object()) return all;
  for (const auto& member : value().get_object()) all.emplace(member.key(), part(member.value()));
  return all;
}

Texts Json::texts() const {
  Texts all;
  for (const auto& item : items()) all.push_back(item.text());
  return all;
}

TextMap Json::text_map() const {
  TextMap all;
  for (const auto& [key, member] : members()) all.emplace(key, member.text());
  return all;
}

Json Json::with(const Json& patch) const {
  auto merged = value();
  merge(merged, patch.value());
  return of(std::move(merged));
}

bool Json::includes(const Json& part) const {
  if (part.value().is_object()) {
    return std::ranges::all_of(part.members(),
                               [&](const auto& one) { return (*this)[one.first].includes(one.second); });
  }
  if (part.is_list()) return std::ranges::equal(items(), part.items(), &Json::includes);
  return *this == part || (!*this && (part == "" || part == 0 || part == false));
}

std::string Json::dump() const { return json::serialize(value()); }

// FNV-1a, which unlike std::hash is the same in every build.
std::string Json::digest() const {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const unsigned char byte : dump()) hash = (hash ^ byte) * 0x100000001b3;
  return format("{:012x}", (hash ^ (hash >> 48)) & 0xffffffffffff);
}

Json shape(std::string_view pattern, std::initializer_list<Json> values) {
  std::string text;
  for (auto sign = pattern.find('$'); sign != std::string_view::npos; sign = pattern.find('$')) {
    const auto end = std::min(pattern.find_first_not_of("0123456789", sign + 1), pattern.size());
    text += pattern.substr(0, sign);
    text += values.begin()[parse_number<std::size_t>(pattern.substr(sign + 1, end - sign - 1)).value_or(1) - 1].dump();
    pattern.remove_prefix(end);
  }
  text += pattern;
  auto value = json::parse(text, {}, {.max_depth = kMaxDepth});
  drop_nulls(value);
  return Json::of(std::move(value));
}

Json list_of(std::initializer_list<Json> parts) {
  std::vector<Json> all;
  for (const auto& part : parts) {
    const auto items = part.is_list() ? part.items() : std::vector{part};
    std::ranges::copy_if(items, std::back_inserter(all), [](const Json& item) { return static_cast<bool>(item); });
  }
  return all;
}

}  // namespace sluice::kube
