// -m: how tasks are spread over nodes, and over a node's sockets and cores.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace sluice {

enum class NodeSpread : std::uint8_t { Default, Block, Cyclic, Plane, Arbitrary };
enum class CpuSpread : std::uint8_t { Default, Block, Cyclic, FullCyclic };

struct Distribution {
  NodeSpread nodes = NodeSpread::Default;
  CpuSpread sockets = CpuSpread::Default;
  CpuSpread cores = CpuSpread::Default;
  std::uint32_t plane_size = 0;  // At least 1 for Plane.
  std::optional<bool> pack;      // ",Pack" or ",NoPack"
  bool operator==(const Distribution&) const = default;
};

// "block", "cyclic:fcyclic", "*:block:cyclic,Pack", "plane=4". The empty text is all defaults.
std::optional<Distribution> parse_distribution(std::string_view text);
// The shortest text that parses to it, as in SLURM_DISTRIBUTION.
std::string to_string(const Distribution& distribution);

}  // namespace sluice
