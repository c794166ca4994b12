#include "base/hostlist.h"

#include <algorithm>
#include <cstdint>
#include <optional>

#include "base/text.h"

namespace sluice {
namespace {

constexpr std::size_t kMaxHostNameBytes = 255;
constexpr std::size_t kMaxDigits = 18;  // So that a number and its successor fit 64 bits.
constexpr std::string_view kDigits = "0123456789";
constexpr std::string_view kSeparators = ", \t\r\n";

bool is_digit(char c) { return c >= '0' && c <= '9'; }

// "08-11". The first number's digits set the width of all.
struct Range {
  std::uint64_t first = 0;
  std::uint64_t last = 0;
  std::size_t width = 0;
};

// Text and the bracket after it, if there is one.
struct Segment {
  std::string_view text;
  std::vector<Range> ranges;
};

struct Pattern {
  std::vector<Segment> segments;
  std::size_t count = 1;
};

std::optional<std::uint64_t> parse_digits(std::string_view digits) {
  if (digits.size() > kMaxDigits) return std::nullopt;
  return parse_number<std::uint64_t>(digits);
}

std::unexpected<Error> too_many_hosts() {
  return fail(ErrorCode::TooLarge, format("a host list may name at most {} hosts", kMaxHostsInList));
}

std::unexpected<Error> malformed(std::string_view pattern, std::string_view cause) {
  return fail(format("invalid host list '{}': {}", printable(pattern.substr(0, kMaxHostNameBytes)), cause));
}

// Returns how many numbers the bracket holds.
Result<std::size_t> parse_ranges(std::string_view pattern, std::string_view bracket, std::vector<Range>& ranges) {
  std::size_t count = 0;
  for (std::optional<std::string_view> rest = bracket; rest;) {
    const auto [piece, after] = split_once(*rest, ',');
    rest = after;
    const auto [low, high] = split_once(trim(piece), '-');
    const auto first = parse_digits(low);
    const auto last = high ? parse_digits(*high) : first;
    if (!first || !last) return malformed(pattern, "brackets hold numbers and ranges such as 1,4-8");
    if (*last < *first) return malformed(pattern, "a range runs backwards");
    count += *last - *first + 1;
    if (count > kMaxHostsInList) return too_many_hosts();
    ranges.push_back({*first, *last, low.size()});
  }
  return count;
}

std::size_t widest_number(const std::vector<Range>& ranges) {
  std::size_t widest = 0;
  for (const auto& range : ranges) widest = std::max({widest, range.width, std::to_string(range.last).size()});
  return widest;
}

Result<Pattern> parse_pattern(std::string_view text) {
  Pattern pattern;
  std::size_t longest_name = 0;
  for (std::string_view rest = text; !rest.empty();) {
    const auto [before, inside] = split_once(rest, '[');
    if (before.contains(']')) return malformed(text, "a ] has no [");
    Segment segment{before, {}};
    rest = {};
    if (inside) {
      const auto [bracket, after] = split_once(*inside, ']');
      if (!after) return malformed(text, "a [ has no ]");
      auto count = parse_ranges(text, bracket, segment.ranges);
      if (!count) return fail(count.error());
      pattern.count *= *count;
      if (pattern.count > kMaxHostsInList) return too_many_hosts();
      rest = *after;
    }
    longest_name += before.size() + widest_number(segment.ranges);
    if (longest_name > kMaxHostNameBytes) {
      return malformed(text, format("a name may have at most {} characters", kMaxHostNameBytes));
    }
    pattern.segments.push_back(std::move(segment));
  }
  return pattern;
}

// Takes the next comma- or space-separated pattern from `rest`. Empty at the end.
std::string_view take_pattern(std::string_view& rest) {
  rest.remove_prefix(std::min(rest.find_first_not_of(kSeparators), rest.size()));
  std::size_t end = 0;
  for (bool in_bracket = false; end < rest.size() && (in_bracket || !kSeparators.contains(rest[end])); ++end) {
    if (rest[end] == '[' || rest[end] == ']') in_bracket = rest[end] == '[';
  }
  const std::string_view pattern = rest.substr(0, end);
  rest.remove_prefix(end);
  return pattern;
}

void append_number(std::string& text, std::uint64_t number, std::size_t width) {
  const std::string digits = std::to_string(number);
  if (digits.size() < width) text.append(width - digits.size(), '0');
  text += digits;
}

// The recursion is no deeper than a name is long.
void append_names(std::span<const Segment> segments, std::string& name, std::vector<std::string>& names) {
  if (segments.empty()) {
    names.push_back(name);
    return;
  }
  name += segments.front().text;
  if (segments.front().ranges.empty()) append_names(segments.subspan(1), name, names);
  const std::size_t stem = name.size();
  for (const auto& range : segments.front().ranges) {
    for (std::uint64_t number = range.first; number <= range.last; ++number) {
      name.resize(stem);
      append_number(name, number, range.width);
      append_names(segments.subspan(1), name, names);
    }
  }
}

// A name cut before its last digits. `digits` is empty if it ends otherwise.
struct NumberedName {
  std::string_view stem;
  std::string_view digits;
};

NumberedName split_name(std::string_view name) {
  const std::size_t stem = name.find_last_not_of(kDigits) + 1;
  if (name.size() - stem > kMaxDigits) return {name, {}};
  return {name.substr(0, stem), name.substr(stem)};
}

// Appends the range that starts at names[at], and returns the position after it.
std::size_t append_range(std::string& list, std::span<const std::string> names, std::size_t at) {
  const auto [stem, digits] = split_name(names[at]);
  std::uint64_t number = parse_digits(digits).value_or(0);
  std::string successor(stem);
  std::size_t end = at + 1;
  for (; end < names.size(); ++end) {
    successor.resize(stem.size());
    append_number(successor, ++number, digits.size());
    if (names[end] != successor || successor.size() - stem.size() > kMaxDigits) break;
  }
  list += digits;
  if (end > at + 1) list.append("-").append(names[end - 1], stem.size());
  return end;
}

std::string_view leading_digits(std::string_view text) { return text.substr(0, text.find_first_not_of(kDigits)); }

}  // namespace

Result<std::vector<std::string>> expand_hostlist(std::string_view list) {
  std::vector<Pattern> patterns;
  std::size_t count = 0;
  for (auto text = take_pattern(list); !text.empty(); text = take_pattern(list)) {
    auto pattern = parse_pattern(text);
    if (!pattern) return fail(pattern.error());
    count += pattern->count;
    if (count > kMaxHostsInList) return too_many_hosts();
    patterns.push_back(std::move(*pattern));
  }
  std::vector<std::string> names;
  names.reserve(count);
  for (const auto& pattern : patterns) {
    std::string name;
    append_names(pattern.segments, name, names);
  }
  return names;
}

std::string fold_hostlist(std::span<const std::string> names) {
  std::string list;
  for (std::size_t at = 0; at < names.size();) {
    if (at > 0) list += ',';
    const NumberedName first = split_name(names[at]);
    const auto shares_stem = [&](std::size_t other) {
      if (other >= names.size()) return false;
      const NumberedName name = split_name(names[other]);
      return !name.digits.empty() && name.stem == first.stem;
    };
    if (first.digits.empty() || !shares_stem(at + 1)) {
      list += names[at++];
      continue;
    }
    list += first.stem;
    for (char separator = '['; shares_stem(at); separator = ',') {
      list += separator;
      at = append_range(list, names, at);
    }
    list += ']';
  }
  return list;
}

bool host_name_less(std::string_view a, std::string_view b) {
  const std::size_t shared = std::min(a.size(), b.size());
  std::size_t at = 0;
  while (at < shared && a[at] == b[at]) ++at;
  // Of two numbers the one with fewer digits comes first, so that names of one padding stay together and fold.
  const bool within_number = at > 0 && is_digit(a[at - 1]);
  const std::size_t a_digits = leading_digits(a.substr(at)).size();
  const std::size_t b_digits = leading_digits(b.substr(at)).size();
  if (a_digits != b_digits && (within_number || (a_digits > 0 && b_digits > 0))) return a_digits < b_digits;
  return a.substr(at) < b.substr(at);
}

}  // namespace sluice
