#include "model/gather_interval.h"

#include <algorithm>
#include <cstdint>

#include "base/text.h"

namespace sluice {

std::optional<Seconds> parse_gather_interval(std::string_view text, Seconds unless_given, std::string_view wanted) {
  constexpr std::string_view kTypes[] = {"task", "energy", "network", "filesystem"};
  for (const auto piece : split(text)) {
    const auto halves = split_once(piece, '=');
    const auto type = halves.after ? halves.before : kTypes[0];
    const auto seconds = parse_number<std::uint16_t>(halves.after.value_or(piece));
    if (!seconds || std::ranges::none_of(kTypes, [&](auto known) { return iequals(known, type); })) return std::nullopt;
    if (iequals(type, wanted)) unless_given = *seconds;
  }
  return unless_given;
}

}  // namespace sluice
