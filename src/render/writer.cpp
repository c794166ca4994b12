#include "render/writer.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <utility>

#include "base/text.h"
#include "render/json_text.h"
#include "render/schema.h"

namespace sluice::render {
namespace {

// Less costs system calls, and more leaves the processor's cache.
constexpr std::size_t kSpillBytes = std::size_t{60} * 1024;

// Whether YAML reads `name` as a text even without quotes.
bool is_plain_key(std::string_view name) {
  constexpr std::string_view kOtherTypes[] = {"y", "n", "yes", "no", "on", "off", "true", "false", "null"};
  const auto is_letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
  return !name.empty() && is_letter(name.front()) &&
         std::ranges::all_of(name, [&](char c) { return is_letter(c) || c == '_' || (c >= '0' && c <= '9'); }) &&
         std::ranges::none_of(kOtherTypes, [&](std::string_view word) { return iequals(word, name); });
}

std::string_view spell(std::array<char, 24>& digits, auto value) {
  return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr};
}

}  // namespace

std::string api_version_name(ApiVersion version) { return format("v0.0.{}", version); }

Result<ApiVersion> parse_api_version(std::string_view text) {
  if (text.empty() || text == "latest") return kNewestApi;
  std::vector<std::string> known;
  for (auto version = kOldestApi; version <= kNewestApi; ++version) {
    if (text == known.emplace_back(api_version_name(version))) return version;
  }
  return fail(format("data_parser '{}' is not supported; there are {}", printable(text), join(known, ", ")));
}

// A schema's members at one place, with all the text between two values of the row joined beforehand.
struct Writer::Plan {
  struct Step {
    std::string before;
    Place place;
    Getter getter;
  };
  const Schema* schema = nullptr;
  Place start;
  std::vector<Step> steps;
  std::string after;
  Place end;
};

Writer::Writer(Syntax syntax, ApiVersion version, Sink sink)
    : syntax_(syntax), version_(version), sink_(std::move(sink)) {}
Writer::~Writer() = default;

void Writer::open(char bracket) {
  if (syntax_ != Syntax::Yaml) {
    buffer_ += bracket;
  } else if (place_.depth == 0) {
    buffer_ += "---";
  }
  ++place_.depth;
  place_.first = true;
}

void Writer::close(char bracket) {
  --place_.depth;
  if (syntax_ == Syntax::Yaml) {
    if (place_.first) buffer_ += bracket == '}' ? " {}" : " []";
  } else {
    if (syntax_ == Syntax::PrettyJson && !place_.first) buffer_.append(1, '\n').append(2UL * place_.depth, ' ');
    buffer_ += bracket;
  }
  place_.first = place_.after_dash = false;
}

void Writer::begin_entry() {
  if (syntax_ != Syntax::Yaml) {
    if (!place_.first) buffer_ += ',';
    if (syntax_ == Syntax::PrettyJson) buffer_.append(1, '\n').append(2UL * place_.depth, ' ');
  } else if (place_.after_dash) {
    buffer_ += ' ';
  } else {
    buffer_.append(1, '\n').append(2UL * (place_.depth - 1), ' ');
  }
  place_.first = place_.after_dash = false;
}

Writer& Writer::key(std::string_view name) {
  begin_entry();
  if (syntax_ == Syntax::Yaml && is_plain_key(name)) {
    buffer_ += name;
  } else {
    append_json_string(buffer_, name);
  }
  buffer_ += syntax_ == Syntax::PrettyJson ? ": " : ":";
  return *this;
}

Writer& Writer::element() {
  begin_entry();
  if (syntax_ == Syntax::Yaml) {
    buffer_ += '-';
    place_.after_dash = true;
  }
  return *this;
}

void Writer::begin_scalar() {
  if (syntax_ != Syntax::Yaml) return;
  buffer_ += ' ';
  place_.after_dash = false;
}

void Writer::scalar(std::string_view literal) {
  begin_scalar();
  buffer_ += literal;
}

// Always quoted, so YAML never takes `no`, `1.0` or `~` for another type.
void Writer::text(std::string_view value) {
  begin_scalar();
  append_json_string(buffer_, value);
}

void Writer::integer(std::int64_t value) {
  std::array<char, 24> digits;
  scalar(spell(digits, value));
}

void Writer::natural(std::uint64_t value) {
  std::array<char, 24> digits;
  scalar(spell(digits, value));
}

// With a point, without which YAML 1.1 reads 1e+20 as a text. JSON has no infinity.
void Writer::real(double value) {
  auto digits = format("{}", std::isfinite(value) ? value : 0.0);
  if (!digits.contains('.')) digits.insert(std::min(digits.find('e'), digits.size()), ".0");
  scalar(digits);
}

void Writer::blank(const Schema& schema) {
  switch (schema.type) {
    case Type::Text: return text("");
    case Type::Integer: return integer(0);
    case Type::Real: return real(0);
    case Type::Boolean: return boolean(false);
    case Type::List: open_list(); return close_list();
    case Type::Number:
    case Type::RealNumber:
    case Type::Object:
    case Type::Any: break;
  }
  open_object();
  for (const auto& member : schema.members) {
    if (member.is_in(version_)) key(member.name).blank(*member.schema);
  }
  close_object();
}

void Writer::draft(const Schema& schema, Plan& plan) {
  for (const auto& member : schema.members) {
    if (!member.is_in(version_)) continue;
    key(member.name);
    if (member.is_group) {
      open_object();
      draft(*member.schema, plan);
      close_object();
    } else if (member.getter.write == nullptr) {
      blank(*member.schema);
    } else if (member.getter.is_constant) {
      member.getter.write(*this, nullptr, member.getter.table);
    } else {
      plan.steps.push_back({std::exchange(buffer_, {}), place_, member.getter});
    }
  }
}

const Writer::Plan& Writer::plan_for(const Schema& schema) {
  for (const auto& plan : plans_) {
    if (plan->schema == &schema && plan->start == place_) return *plan;
  }
  auto& plan = *plans_.emplace_back(std::make_unique<Plan>(Plan{&schema, place_}));
  Writer drafter(syntax_, version_);
  drafter.place_ = place_;
  drafter.draft(schema, plan);
  plan.after = std::move(drafter.buffer_);
  plan.end = drafter.place_;
  return plan;
}

void Writer::members(const Schema& schema, const void* row) {
  const auto& plan = plan_for(schema);
  for (const auto& step : plan.steps) {
    buffer_ += step.before;
    place_ = step.place;
    step.getter.write(*this, row, step.getter.table);
  }
  buffer_ += plan.after;
  place_ = plan.end;
}

void Writer::object(const Schema& schema, const void* row) {
  open_object();
  members(schema, row);
  close_object();
}

void Writer::note(Result<> outcome) {
  if (status_ && !outcome) status_ = std::move(outcome);
}

void Writer::flush() {
  if (!sink_) return;
  started_ = true;
  if (!sink_failed_) {
    auto sent = sink_(buffer_);
    sink_failed_ = !sent;
    note(std::move(sent));
  }
  buffer_.clear();
}

const Result<>& Writer::spill() {
  if (buffer_.size() >= kSpillBytes && status_) flush();
  return status_;
}

const Result<>& Writer::end_document() {
  buffer_ += '\n';
  flush();
  return status_;
}

std::string Writer::take() {
  place_ = {};
  status_ = {};
  return std::exchange(buffer_, {});
}

}  // namespace sluice::render
