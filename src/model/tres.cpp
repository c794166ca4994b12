#include "model/tres.h"

#include <algorithm>
#include <array>

#include "base/decimal.h"
#include "base/text.h"
#include "base/units.h"

namespace sluice {
namespace {

constexpr std::array<std::string_view, 12> kTypeNames{"cpu",  "mem",   "energy", "node",    "billing", "fs",
                                                      "vmem", "pages", "gres",   "license", "bb",      "ic"};
// Leaves room to multiply a count by minutes or seconds.
constexpr std::uint64_t kMaxCount = std::uint64_t{1} << 56;

bool takes_name(TresType type) { return type == TresType::FileSystem || type >= TresType::Gres; }

// A suffix multiplies by a power of 1,024.
std::optional<std::uint64_t> parse_count(TresType type, std::string_view text) {
  if (text == "-1") return kClearedTres;
  if (const auto plain = parse_number<std::uint64_t>(text)) return *plain <= kMaxCount ? plain : std::nullopt;
  if (const auto [whole, half] = split_once(text, '.'); is_size(type) && half) {
    // Sizes are printed with a half: "62.50G".
    const auto unit = std::min(half->find_first_not_of("0123456789"), half->size());
    const auto number = parse_decimal(text.substr(0, whole.size() + 1 + unit));
    const auto scale = parse_memory(format("1{}", half->substr(unit)));
    const double size = number && scale ? *number * static_cast<double>(*scale) : -1;
    return size >= 0 && size <= kMaxCount ? std::optional<std::uint64_t>(size) : std::nullopt;
  }
  if (is_size(type)) return parse_memory(text);
  if (text.empty()) return std::nullopt;
  const auto power = std::string_view("KMGTP").find(to_upper(text).back());
  const auto number = parse_number<std::uint64_t>(text.substr(0, text.size() - 1));
  if (power == std::string_view::npos || !number || *number > kMaxCount >> (10 * (power + 1))) return std::nullopt;
  return *number << (10 * (power + 1));
}

}  // namespace

std::optional<std::uint64_t> find_count(const TresList& list, TresType type, std::string_view name) {
  for (const auto& [tres, count] : list) {
    if (tres.type == type && tres.name == name) return count;
  }
  return std::nullopt;
}

std::uint64_t& count_of(TresList& list, const Tres& tres) {
  const auto place = std::ranges::lower_bound(list, tres, {}, &TresCount::tres);
  return (place != list.end() && place->tres == tres ? place : list.insert(place, {tres}))->count;
}

void add_to(TresList& sum, const TresList& part) {
  for (const auto& [tres, count] : part) count_of(sum, tres) += count;
}

void fill_gaps(TresList& list, const TresList& fallback) {
  for (const auto& [tres, count] : fallback) {
    if (!find_count(list, tres)) count_of(list, tres) = count;
  }
}

bool is_size(TresType type) {
  using enum TresType;
  return type == Memory || type == VirtualMemory || type == FileSystem || type == BurstBuffer;
}

std::string_view type_name(TresType type) {
  const auto index = static_cast<std::size_t>(type);
  return index < kTypeNames.size() ? kTypeNames[index] : "unknown";
}

std::optional<Tres> parse_tres(std::string_view text) {
  const auto [word, name] = split_once(trim(text), '/');
  const auto* found = std::ranges::find(kTypeNames, to_lower(word));
  if (found == kTypeNames.end()) return std::nullopt;
  const auto type = static_cast<TresType>(found - kTypeNames.begin());
  if (takes_name(type) ? name.value_or("").empty() : name.has_value()) return std::nullopt;
  return Tres{type, type == TresType::FileSystem ? to_lower(*name) : std::string(name.value_or(""))};
}

std::string to_string(const Tres& tres) {
  return tres.name.empty() ? std::string(type_name(tres.type)) : format("{}/{}", type_name(tres.type), tres.name);
}

Result<TresList> parse_tres_list(std::string_view text) {
  TresList list;
  for (const auto entry : split(text)) {
    const auto [name, amount] = split_once(entry, '=');
    const auto tres = parse_tres(name);
    if (!tres) return fail(format("no TRES is called '{}'", printable(trim(name))));
    const auto count = parse_count(tres->type, trim(amount.value_or("")));
    if (!count) return fail(format("'{}' has no valid count", printable(entry)));
    count_of(list, *tres) = *count;
  }
  return list;
}

std::string to_string(const TresList& list, TresOrder order, TresSizes sizes) {
  std::vector<std::string> entries;
  entries.reserve(list.size());
  for (const auto& [tres, count] : list) {
    const bool with_unit = sizes == TresSizes::WithUnits && is_size(tres.type);
    entries.push_back(format("{}={}", to_string(tres), with_unit ? format_memory(count) : std::to_string(count)));
  }
  if (order == TresOrder::ByName) std::ranges::sort(entries);
  return join(entries);
}

const std::vector<Tres>& standard_tres() {
  using enum TresType;
  static const std::vector<Tres> standard{{Cpu},           {Memory}, {Energy}, {Node}, {Billing}, {FileSystem, "disk"},
                                          {VirtualMemory}, {Pages}};
  return standard;
}

}  // namespace sluice
