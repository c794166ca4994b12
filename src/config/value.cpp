#include "config/value.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.h"
#include "base/time.h"
#include "base/units.h"
#include "config/report.h"
#include "config/spelling.h"
#include "model/gather_interval.h"
#include "model/license.h"
#include "model/mcs.h"
#include "model/purge_age.h"
#include "model/rest.h"
#include "model/retention.h"

namespace sluice::config {
namespace {

constexpr std::size_t kMaxNameBytes = 255;

constexpr std::array<std::pair<std::string_view, Support>, 4> kLabels{{
    {"neutral:", Support::Implemented},
    {"unneeded:", Support::Unneeded},
    {"inert:", Support::Inert},
    {"unenforced:", Support::Unenforced},
}};

template <class Test>
bool any_name(std::string_view names, Test test) {
  for (std::size_t bar = 0; bar != std::string_view::npos; names.remove_prefix(bar + 1)) {
    bar = names.find('|');
    if (test(names.substr(0, bar))) return true;
  }
  return false;
}

bool means_unlimited(std::string_view text) { return has_name("UNLIMITED|INFINITE|NONE|-1", text); }

std::optional<Value> parse_count(const Syntax& syntax, std::string_view text) {
  if (syntax.form == Form::Limit && means_unlimited(text)) return Value{"UNLIMITED", kForever, {}};
  const bool in_kibi = text.ends_with('k') || text.ends_with('K');
  const auto digits = parse_number<std::uint32_t>(text.substr(0, text.size() - (in_kibi ? 1 : 0)));
  if (!digits) return std::nullopt;
  const std::uint64_t count = std::uint64_t{*digits} * (in_kibi ? 1024 : 1);
  if (count < syntax.least || count > syntax.most) return std::nullopt;
  return Value{format("{}{}{}", count, syntax.text.empty() ? "" : " ", syntax.text), count, {}};
}

std::optional<Value> parse_ports(std::string_view text) {
  const auto [low, high] = split_once(text, '-');
  const auto first = parse_number<std::uint16_t>(low);
  const auto last = high ? parse_number<std::uint16_t>(*high) : first;
  if (!first || !last || *last < *first) return std::nullopt;
  return Value{std::string(text), *first, {}};
}

std::optional<Value> parse_size(std::string_view text) {
  const auto size = means_unlimited(text) ? std::optional<Megabytes>(0) : parse_memory(text);
  if (!size) return std::nullopt;
  return Value{*size == 0 ? "UNLIMITED" : std::to_string(*size), *size, {}};
}

std::optional<Value> parse_time(Form form, std::string_view text) {
  if (iequals(text, "NONE")) return Value{"NONE", 0, {}};
  const auto time = form == Form::TimeLimit ? parse_time_limit(text) : parse_duration(text);
  if (!time) return std::nullopt;
  return Value{format_duration_padded(*time), static_cast<std::uint64_t>(*time), {}};
}

bool is_controller(std::string_view text) {
  const auto [host, address] = split_once(text, '(');
  return !host.empty() && (!address || (address->size() > 1 && address->ends_with(')')));
}

bool is_decimal(std::string_view text) {
  return text.find_first_not_of("0123456789.") == std::string_view::npos && std::ranges::count(text, '.') <= 1 &&
         text.find_first_not_of('.') != std::string_view::npos;
}

bool are_counts(std::string_view text) {
  return std::ranges::none_of(split(text, ",;"), [](std::string_view item) {
    return item.starts_with(':') || item.ends_with(':') || item.contains("::") || item.contains(":-");
  });
}

std::vector<Word>::const_iterator find_word(const std::vector<Word>& words, std::string_view typed) {
  return std::ranges::find_if(words, [&](const Word& word) {
    return any_name(word.names, [&](std::string_view name) {
      return iequals(name, typed) || iequals(name.substr(name.find('/') + 1), typed);
    });
  });
}

std::optional<Value> parse_choice(const Syntax& syntax, std::string_view text) {
  const auto [typed, count_text] = syntax.form == Form::CountedChoice ? split_once(text, ':') : Halves{text, {}};
  const auto words = words_of(syntax);
  const auto word = find_word(words, typed);
  const auto count = parse_number<std::uint16_t>(count_text.value_or("0"));
  if (word == words.end() || !count || (count_text && *count == 0)) return std::nullopt;
  const std::string name(first_name(word->names));
  return Value{name, static_cast<std::uint64_t>(word - words.begin()), {Flag{name, *count, *word}}};
}

Result<Value> parse_flags(const Syntax& syntax, std::string_view text) {
  const auto words = words_of(syntax);
  Value value;
  for (const auto item : split(text, ", ")) {
    const auto [typed, argument] = split_once(item, '=');
    Flag flag{std::string(typed), 0, std::nullopt};
    if (const auto word = find_word(words, typed); word != words.end()) {
      const auto number = word->takes_number ? parse_number<std::int64_t>(argument.value_or("")) : 0;
      if (!number || *number < word->least || *number > kUnlimited) {
        return fail(format("{} takes a number{}", first_name(word->names),
                           word->least == 0 ? "" : format(" from {}", word->least)));
      }
      flag = {std::string(first_name(word->names)), static_cast<std::uint32_t>(*number), *word};
    } else if (syntax.form == Form::Flags) {
      return fail(format("unknown flag '{}'{}", excerpt(typed), suggest_word(syntax, typed)));
    }
    if (!value.text.empty()) value.text += ',';
    value.text.append(flag.name).append(item.substr(typed.size()));
    value.flags.push_back(std::move(flag));
  }
  return value;
}

std::optional<Value> parse_single(const Syntax& syntax, std::string_view text) {
  bool valid = true;
  switch (syntax.form) {
    case Form::Number:
    case Form::Limit: return parse_count(syntax, text);
    case Form::Ports: return parse_ports(text);
    case Form::Memory: return parse_size(text);
    case Form::Duration:
    case Form::TimeLimit: return parse_time(syntax.form, text);
    case Form::Choice:
    case Form::CountedChoice: return parse_choice(syntax, text);
    case Form::Name: valid = is_valid_name(text); break;
    case Form::Controller: valid = is_controller(text); break;
    case Form::PurgeAge: valid = parse_purge_age(text) || iequals(text, "none"); break;
    case Form::Intervals: valid = parse_gather_interval(text, 0).has_value(); break;
    case Form::Decimal: valid = is_decimal(text); break;
    case Form::Licenses: valid = define_licenses(text).has_value(); break;
    case Form::LabelRules: valid = parse_label_rules(text).has_value(); break;
    case Form::RestUrls:
      valid = std::ranges::all_of(split(text, ", "), [](auto url) { return parse_rest_address(url).has_value(); });
      break;
    case Form::TableName:
      valid = std::ranges::count(text, '.') == 2 && std::ranges::count_if(split(text, "."), is_valid_name) == 3;
      break;
    case Form::TokenRules: valid = parse_token_rules(text).has_value(); break;
    case Form::Counts: valid = are_counts(text); break;
    default: break;  // Host lists are judged where they are expanded.
  }
  if (!valid) return std::nullopt;
  return Value{std::string(text), 0, {}};
}

std::string list_words(const Syntax& syntax) {
  std::vector<std::string> names;
  for (const auto& word : words_of(syntax)) names.emplace_back(first_name(word.names));
  return join(names, ", ");
}

bool has_words(const Syntax& syntax) { return syntax.form >= Form::Choice; }

}  // namespace

std::string_view first_name(std::string_view names) { return split_once(names, '|').before; }

bool has_name(std::string_view names, std::string_view name) {
  // Each key of a file is held against a whole table, and lengths tell most names apart.
  return names.size() >= name.size() && any_name(names, [&](std::string_view candidate) {
           return candidate.size() == name.size() && iequals(candidate, name);
         });
}

std::vector<Word> words_of(const Syntax& syntax) {
  std::vector<Word> words;
  if (!has_words(syntax)) return words;
  std::optional<Support> support;
  for (const auto text : split(syntax.text, " ")) {
    const auto* label = std::ranges::find(kLabels, text, &std::pair<std::string_view, Support>::first);
    if (label != kLabels.end()) {
      support = label->second;
    } else {
      const auto least = split_once(text, '#').after;
      words.push_back({split_once(text, '=').before, least.has_value(), support,
                       parse_number<int>(least.value_or("")).value_or(0)});
    }
  }
  return words;
}

const Flag* Value::find(std::string_view flag) const {
  const auto found = std::ranges::find(flags, flag, &Flag::name);
  return found == flags.end() ? nullptr : &*found;
}

Result<Value> parse_value(const Syntax& syntax, std::string_view text) {
  if (syntax.form == Form::Flags || syntax.form == Form::OpenFlags) return parse_flags(syntax, text);
  if (auto value = parse_single(syntax, text)) return std::move(*value);
  return fail(format("expected {}{}", describe(syntax), suggest_word(syntax, text)));
}

std::string describe(const Syntax& syntax) {
  switch (syntax.form) {
    case Form::Text: return "text";
    case Form::Name: return "a name of letters, digits and . _ - + @";
    case Form::Program: return "a program's path";
    case Form::Hosts: return "a host list";
    case Form::Controller: return "host or host(address)";
    case Form::Number:
      if (syntax.least == 0 && syntax.most == kUnlimited) return "a whole number";
      return format("a number from {} to {}", syntax.least, syntax.most);
    case Form::Limit: return "a whole number or UNLIMITED";
    case Form::PurgeAge: return std::string(kPurgeAgeForm);
    case Form::Intervals: return "seconds, or a list such as task=30,energy=0";
    case Form::Decimal: return "a number such as 97.5";
    case Form::Ports: return "a port or a range of ports";
    case Form::Memory: return "a size in megabytes";
    case Form::Duration:
    case Form::TimeLimit: return "minutes, H:M:S, D-H:M:S or UNLIMITED";
    case Form::Licenses: return "a list of name[:count]";
    case Form::LabelRules: return "enforced or ondemand, select, noselect or ondemandselect, privatedata, then :groups";
    case Form::RestUrls: return "a list of http://ADDRESS:PORT or https://ADDRESS:PORT, with numeric addresses";
    case Form::TokenRules:
      return "a list of jwt_key=FILE, jwks=FILE, userclaimfield=NAME, max_token_lifespan=SECONDS, "
             "disable_token_creation";
    case Form::TableName: return "PROJECT.DATASET.TABLE";
    case Form::Counts: return "a list of name[:type][:count]";
    case Form::Choice: return "one of " + list_words(syntax);
    case Form::CountedChoice: return format("one of {}, with an optional :count", list_words(syntax));
    case Form::Flags:
    case Form::OpenFlags: break;
  }
  return "a list of " + list_words(syntax);
}

std::string suggest_word(const Syntax& syntax, std::string_view typed) {
  std::vector<std::string_view> names;
  for (const auto& word : words_of(syntax)) names.push_back(first_name(word.names));
  return suggest(typed, names);
}

bool is_valid_name(std::string_view name) {
  const auto allowed = [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
           std::string_view("._-+@").contains(c);
  };
  return name.size() <= kMaxNameBytes && name.find_first_not_of('.') != std::string_view::npos &&
         std::ranges::all_of(name, allowed);
}

}  // namespace sluice::config
