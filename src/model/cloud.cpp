#include "model/cloud.h"

#include <algorithm>

#include "base/text.h"

namespace sluice {

std::optional<Money> parse_money(std::string_view text) {
  constexpr std::size_t kDecimals = 6;
  constexpr Money kMostUnits = 1'000'000'000;
  const auto [whole, fraction] = split_once(text, '.');
  std::string digits(fraction.value_or("0"));
  if (digits.empty() || digits.size() > kDecimals) return std::nullopt;
  digits.resize(kDecimals, '0');
  const auto units = parse_number<Money>(whole);
  const auto millionths = parse_number<Money>(digits);
  if (!units || !millionths || *units > kMostUnits) return std::nullopt;
  return *units * kMoneyUnit + *millionths;
}

std::string format_money(Money amount) {
  const Money rounded = (amount + 50) / 100;
  auto text = format("{}.{:04}", rounded / 10'000, rounded % 10'000);
  for (int spare = 2; spare > 0 && text.ends_with('0'); --spare) text.pop_back();
  return text;
}

const CloudNodeSet* CloudSettings::find_set(std::string_view name) const {
  const auto found = std::ranges::find(sets, name, &CloudNodeSet::name);
  return found == sets.end() ? nullptr : &*found;
}

bool is_resource_name(std::string_view name) {
  constexpr std::size_t kLongest = 63;
  return !name.empty() && name.size() <= kLongest && name.front() >= 'a' && name.back() != '-' &&
         name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") == std::string_view::npos;
}

std::string region_of(std::string_view zone) { return std::string(zone.substr(0, zone.rfind('-'))); }

}  // namespace sluice
