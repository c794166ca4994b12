#include "api/body.h"

#include <algorithm>
#include <boost/json/parse.hpp>
#include <boost/json/value.hpp>
#include <cmath>

#include "api/router.h"
#include "base/text.h"
#include "base/time.h"
#include "config/yaml.h"
#include "render/reply.h"

namespace sluice::api {
namespace {

namespace json = boost::json;
using render::Schema;
using render::Type;

constexpr std::size_t kMaxWarnings = 20;
// Objects with optional members that say which record is meant: one that is misspelt would change another record.
constexpr std::string_view kSelecting[] = {"assoc",          "assoc_short", "accounts_add_cond",
                                           "users_add_cond", "user",        "wckey"};
constexpr double kMostExact = 1ULL << 53;

json::value from_yaml(const config::Yaml& node) {
  if (node.is_null) return nullptr;
  if (node.kind == config::Yaml::Kind::Scalar) return json::value(node.text);
  if (node.kind == config::Yaml::Kind::List) {
    json::array list;
    list.reserve(node.children.size());
    for (const auto& child : node.children) list.push_back(from_yaml(child));
    return list;
  }
  json::object map;
  for (const auto& child : node.children) map[child.key] = from_yaml(child);
  return map;
}

std::optional<std::string> text_of(const json::value& value) {
  if (value.is_string()) return std::string(value.get_string());
  if (value.is_int64()) return std::to_string(value.get_int64());
  if (value.is_double()) return format("{}", value.get_double());
  return std::nullopt;
}

std::optional<double> real_of(const json::value& value) {
  const auto real =
      value.is_number() ? value.to_number<double>() : parse_number<double>(trim(text_of(value).value_or("")));
  return real && std::isfinite(*real) ? real : std::nullopt;
}

std::optional<std::int64_t> integer_of(const json::value& value) {
  if (!value.is_double()) return parse_number<std::int64_t>(trim(text_of(value).value_or("")));
  const double real = value.get_double();
  return std::abs(real) <= kMostExact && real == std::trunc(real) ? std::optional<std::int64_t>(real) : std::nullopt;
}

std::optional<bool> truth_of(const json::value& value) {
  if (value.is_bool()) return value.get_bool();
  const auto text = text_of(value).value_or("");
  return text.empty() ? std::nullopt : parse_truth(text);
}

// Slurm also takes "now+1hour" and its kin for a moment.
void read_time_words(std::string_view member, json::value& value) {
  if (!value.is_string() || integer_of(value)) return;
  if (member != "begin_time" && member != "start_time" && member != "end_time" && member != "deadline") return;
  if (const auto instant = parse_instant(value.get_string(), wall_clock())) value = *instant;
}

class Conformer {
 public:
  Conformer(render::ApiVersion version, std::vector<std::string>& warnings) : version_(version), warnings_(warnings) {}

  Result<> conform(json::value& value, const Schema& schema) {
    switch (schema.type) {
      case Type::Text: return conform_text(value, schema);
      case Type::Integer: return replace(value, integer_of(value), "a whole number");
      case Type::Real: return replace(value, real_of(value), "a number");
      case Type::Boolean: return replace(value, truth_of(value), "true or false");
      case Type::Number:
      case Type::RealNumber: return conform_number(value, schema.type == Type::RealNumber);
      case Type::List: return conform_list(value, *schema.element);
      case Type::Object: return conform_object(value, schema);
      case Type::Any: break;
    }
    return {};
  }

 private:
  std::unexpected<Error> refuse(std::string_view problem) const {
    return fail(ErrorCode::InvalidRequest, format("{} {}", path_.empty() ? "the body" : path_, problem));
  }

  template <class T>
  Result<> replace(json::value& value, const std::optional<T>& with, std::string_view wanted) const {
    if (!with) return refuse(format("must be {}", wanted));
    value = *with;
    return {};
  }

  Result<> descend(std::string_view step, json::value& value, const Schema& schema) {
    const auto length = path_.size();
    path_.append(path_.empty() || step.starts_with('[') ? "" : ".").append(step);
    SLUICE_TRY(conform(value, schema));
    path_.resize(length);
    return {};
  }

  Result<> conform_text(json::value& value, const Schema& schema) {
    if (!value.is_string()) SLUICE_TRY(replace(value, text_of(value), "a text"));
    const std::string_view text = value.get_string();
    if (text.contains('\0')) return refuse("has a NUL character");
    if (schema.values.empty()) return {};
    const auto known = std::ranges::find_if(schema.values, [&](std::string_view name) { return iequals(name, text); });
    if (known == schema.values.end()) {
      return refuse(format("must be one of {}",
                           join(std::vector<std::string>(schema.values.begin(), schema.values.end()), ", ")));
    }
    value = *known;
    return {};
  }

  Result<> conform_number(json::value& value, bool is_real) {
    json::value number = nullptr;
    std::optional<bool> set = true;
    std::optional<bool> infinite = false;
    if (const auto* object = value.if_object()) {
      for (const auto& member : *object) {
        if (member.value().is_null()) continue;
        if (member.key() == "set") {
          set = truth_of(member.value());
        } else if (member.key() == "infinite") {
          infinite = truth_of(member.value());
        } else if (member.key() == "number") {
          number = member.value();
        } else {
          return refuse("may have only the members set, infinite and number");
        }
      }
      if (!set || !infinite) return refuse("must have true or false as its set and infinite");
    } else if (const auto word = to_lower(text_of(value).value_or(""));
               word == "infinite" || word == "infinity" || word == "unlimited") {
      infinite = true;
    } else {
      number = value;
    }
    const bool counts = *set && !*infinite && !number.is_null();
    if (!counts) number = 0;
    SLUICE_TRY(is_real ? replace(number, real_of(number), "a number")
                       : replace(number, integer_of(number), "a whole number"));
    value = json::object{{"set", counts}, {"infinite", *infinite}, {"number", number}};
    return {};
  }

  Result<> conform_list(json::value& value, const Schema& element) {
    if (!value.is_array()) {
      json::array list;
      if (value.is_string() && !element.values.empty()) {
        for (const auto name : split(value.get_string())) list.emplace_back(trim(name));
      } else if (value != "") {
        list.push_back(value);
      }
      value = std::move(list);
    }
    std::size_t index = 0;
    for (auto& item : value.get_array()) SLUICE_TRY(descend(format("[{}]", index++), item, element));
    return {};
  }

  Result<> conform_object(json::value& value, const Schema& schema) {
    auto* object = value.if_object();
    if (object == nullptr) return refuse("must be an object");
    for (auto* entry = object->begin(); entry != object->end();) {
      const auto* member = schema.find(entry->key(), version_);
      if (member == nullptr && std::ranges::count(kSelecting, schema.name) != 0) {
        return refuse(format("has the unknown member {}", printable(entry->key().substr(0, 100))));
      }
      if (member == nullptr) note_unknown(entry->key());
      if (member == nullptr || entry->value().is_null()) {
        entry = object->erase(entry);
        continue;
      }
      read_time_words(member->name, entry->value());
      SLUICE_TRY(descend(member->name, entry->value(), *member->schema));
      ++entry;
    }
    for (const auto& member : schema.members) {
      if (member.presence.required && member.is_in(version_) && !object->contains(member.name)) {
        return refuse(format("lacks {}, which is required", member.name));
      }
    }
    return {};
  }

  // A reply may be sent back as it came.
  void note_unknown(std::string_view name) {
    if (warnings_.size() >= kMaxWarnings || (path_.empty() && render::envelope_schema().find(name, version_))) return;
    warnings_.push_back(
        format("{}{}{} is unknown, and was ignored", path_, path_.empty() ? "" : ".", name.substr(0, 100)));
  }

  render::ApiVersion version_;
  std::vector<std::string>& warnings_;
  std::string path_;
};

}  // namespace

Result<json::value> parse_json(std::string_view text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  json::parse_options options;
  options.max_depth = config::kMaxYamlDepth;
  options.allow_invalid_utf8 = true;  // Scripts and paths are bytes.
  boost::system::error_code fault;
  auto value = json::parse(text, fault, {}, options);
  if (fault) return fail(ErrorCode::InvalidRequest, format("this is not JSON: {}", fault.message()));
  return value;
}

Result<json::value> parse_yaml(std::string_view text) {
  const auto root = config::parse_yaml(text);
  if (!root) return fail(ErrorCode::InvalidRequest, format("this is not YAML: {}", describe(root.error())));
  return from_yaml(*root);
}

Result<> conform(json::value& body, const Schema& schema, render::ApiVersion version,
                 std::vector<std::string>& warnings) {
  return Conformer(version, warnings).conform(body, schema);
}

const json::value* find_member(const json::value& object, std::string_view path) {
  const auto [name, rest] = split_once(path, '.');
  const auto* member = object.as_object().if_contains(name);
  return member != nullptr && rest ? find_member(*member, *rest) : member;
}

std::optional<std::string> setting_text(const json::value& value) {
  if (value.is_bool()) return value.get_bool() ? "yes" : "no";
  if (const auto* number = value.if_object()) {
    if (number->at("infinite").as_bool()) return "INFINITE";
    return number->at("set").as_bool() ? text_of(number->at("number")) : std::nullopt;
  }
  if (!value.is_array()) return text_of(value);
  std::vector<std::string> words;
  words.reserve(value.get_array().size());
  for (const auto& item : value.get_array()) words.push_back(setting_text(item).value_or(""));
  return join(words);
}

}  // namespace sluice::api
