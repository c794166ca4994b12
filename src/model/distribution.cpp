#include "model/distribution.h"

#include <algorithm>
#include <span>
#include <utility>

#include "base/text.h"

namespace sluice {
namespace {

// In the order of the enums' values.
constexpr std::string_view kNodeSpreads[] = {"*", "block", "cyclic", "plane", "arbitrary"};
constexpr std::string_view kCpuSpreads[] = {"*", "block", "cyclic", "fcyclic"};

template <class Spread>
bool read_spread(std::span<const std::string_view> names, std::string_view text, Spread& spread) {
  const auto found = std::ranges::find_if(names, [&](std::string_view name) { return iequals(name, text); });
  if (found == names.end()) return false;
  spread = static_cast<Spread>(found - names.begin());
  return true;
}

bool read_levels(std::string_view text, Distribution& distribution) {
  const auto [first, lower] = split_once(text, ':');
  const auto [method, size] = split_once(first, '=');
  if (!read_spread(kNodeSpreads, iequals(method, "hostfile") ? "arbitrary" : method, distribution.nodes)) return false;
  if (distribution.nodes == NodeSpread::Plane) {
    distribution.plane_size = parse_number<std::uint16_t>(size.value_or("")).value_or(0);
    return distribution.plane_size > 0 && !lower;
  }
  if (size || !lower) return !size;
  const auto [sockets, cores] = split_once(*lower, ':');
  return read_spread(kCpuSpreads, sockets, distribution.sockets) &&
         (!cores || read_spread(kCpuSpreads, *cores, distribution.cores));
}

}  // namespace

std::optional<Distribution> parse_distribution(std::string_view text) {
  Distribution distribution;
  bool has_levels = false;
  for (const auto piece : split(text)) {
    if (iequals(piece, "pack") || iequals(piece, "nopack")) {
      distribution.pack = iequals(piece, "pack");
    } else if (std::exchange(has_levels, true) || !read_levels(piece, distribution)) {
      return std::nullopt;
    }
  }
  return distribution;
}

std::string to_string(const Distribution& distribution) {
  const bool has_cores = distribution.cores != CpuSpread::Default;
  std::string text(kNodeSpreads[static_cast<std::size_t>(distribution.nodes)]);
  if (distribution.nodes == NodeSpread::Plane) text += format("={}", distribution.plane_size);
  if (has_cores || distribution.sockets != CpuSpread::Default) {
    text += format(":{}", kCpuSpreads[static_cast<std::size_t>(distribution.sockets)]);
  }
  if (has_cores) text += format(":{}", kCpuSpreads[static_cast<std::size_t>(distribution.cores)]);
  if (distribution.pack) text += *distribution.pack ? ",Pack" : ",NoPack";
  return text == "*" ? "" : text;
}

}  // namespace sluice
