#include "model/purge_age.h"

#include <algorithm>
#include <ctime>

#include "base/text.h"

namespace sluice {

std::optional<PurgeAge> parse_purge_age(std::string_view text) {
  constexpr std::uint32_t kMostUnits = 1'000'000;
  const auto digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const auto count = parse_number<std::uint32_t>(text.substr(0, digits));
  if (!count || *count == 0 || *count > kMostUnits) return std::nullopt;
  using enum PurgeAge::Unit;
  for (const auto& [name, unit] : {std::pair("months", Months), std::pair("days", Days), std::pair("hours", Hours)}) {
    if (istarts_with(name, text.substr(digits))) return PurgeAge{*count, unit};
  }
  return std::nullopt;
}

Instant cutoff_of(PurgeAge age, Instant now) {
  const std::time_t time = now;
  std::tm parts{};
  ::localtime_r(&time, &parts);
  const auto count = static_cast<int>(age.count);
  if (age.unit == PurgeAge::Unit::Hours) return now - parts.tm_sec - Seconds{60} * parts.tm_min - Seconds{3600} * count;
  parts.tm_sec = parts.tm_min = parts.tm_hour = 0;
  parts.tm_isdst = -1;
  if (age.unit == PurgeAge::Unit::Days) {
    parts.tm_mday -= count;
  } else {
    parts.tm_mday = 1;
    parts.tm_mon -= count;
  }
  return std::mktime(&parts);
}

void set_rule(RetentionPolicy& policy, PurgeRule rule) {
  std::erase_if(policy.rules, [&](const PurgeRule& other) { return other.kind == rule.kind; });
  policy.rules.push_back(rule);
}

bool archives(const RetentionPolicy& policy, RecordKind kind) { return std::ranges::count(policy.archived, kind) != 0; }

}  // namespace sluice
