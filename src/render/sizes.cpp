#include "render/sizes.h"

#include <algorithm>
#include <vector>

#include "base/text.h"
#include "base/units.h"

namespace sluice::render {
namespace {

constexpr std::string_view kUnitLetters = "KMGTP";
constexpr std::uint64_t kKilo = 1024;

// In whole numbers, since a call into libm would make every command load it.
std::string in_unit(std::uint64_t kilobytes, char unit) {
  const auto per_unit = std::uint64_t{1} << (10 * kUnitLetters.find(unit));
  if (kilobytes % per_unit == 0) return format("{}{}", kilobytes / per_unit, unit);
  return format_quotient(kilobytes, per_unit) + unit;
}

std::vector<std::string> items_of(const TresList& list, Units units) {
  std::vector<std::string> items;
  items.reserve(list.size());
  for (const auto& [tres, count] : list) {
    items.push_back(to_string(tres) + "=" +
                    (is_size(tres.type) ? format_megabytes(count, units) : std::to_string(count)));
  }
  return items;
}

}  // namespace

std::string format_quotient(std::uint64_t dividend, std::uint64_t divisor) {
  const auto hundredths = dividend / divisor * 100 + (dividend % divisor * 100 + divisor / 2) / divisor;
  return format("{}.{:02}", hundredths / 100, hundredths % 100);
}

std::string format_megabytes(Megabytes size, Units units) {
  if (size == 0) return "0";
  if (units.fixed != 0) return in_unit(size * kKilo, units.fixed);
  return units.convert ? format_memory(size) : format("{}M", size);
}

std::string format_bytes(std::uint64_t size, Units units) {
  if (size != 0 && units.fixed != 0) return in_unit(size / kKilo, units.fixed);
  if (size < kKilo || !units.convert) return std::to_string(size);
  return size % (kKilo * kKilo) == 0 ? format_memory(size / kKilo / kKilo) : format("{}K", size / kKilo);
}

std::string format_tres(const TresList& tres, Units units) { return join(items_of(tres, units)); }

std::string format_tres_by_name(const TresList& tres, Units units) {
  auto items = items_of(tres, units);
  std::ranges::sort(items);
  return join(items);
}

}  // namespace sluice::render
