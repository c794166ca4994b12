#include "base/units.h"

#include "base/text.h"

namespace sluice {
namespace {

constexpr std::string_view kUnits = "MGTPE";
// Leaves room to multiply a size by a count of CPUs or nodes.
constexpr Megabytes kMaxSize = Megabytes{1} << 44;

}  // namespace

std::optional<Megabytes> parse_memory(std::string_view text) {
  const auto digits = text.substr(0, text.find_first_not_of("0123456789"));
  const auto number = parse_number<Megabytes>(digits);
  if (!number || *number > kMaxSize) return std::nullopt;
  const auto suffix = to_upper(text.substr(digits.size()));
  if (suffix.empty()) return number;
  if (suffix.size() > 1 && suffix.substr(1) != "B") return std::nullopt;
  if (suffix[0] == 'K') return (*number + 1023) / 1024;
  const auto power = kUnits.find(suffix[0]);
  if (power == std::string_view::npos || *number > kMaxSize >> (10 * power)) return std::nullopt;
  return *number << (10 * power);
}

std::string format_memory(Megabytes size) {
  if (size == 0) return "0";
  std::size_t power = 0;
  // A larger unit is used only while the figure stays exact: whole, or with a half.
  for (; size >= 1024 && size % 512 == 0 && power + 1 < kUnits.size(); size /= 1024, ++power) {
    if (size % 1024 != 0) return format("{}.50{}", size / 1024, kUnits[power + 1]);
  }
  return std::to_string(size) + kUnits[power];
}

}  // namespace sluice
