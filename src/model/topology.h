// How the nodes are connected: a tree of switches, or a row of blocks.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/ids.h"

namespace sluice {

enum class TopologyKind : std::uint8_t { Flat, Tree, Block };

// A switch, or a base block.
struct TopologyUnit {
  std::string name;
  std::vector<NodeIndex> nodes;         // All that are below it, ascending.
  std::vector<std::uint32_t> children;  // Into Topology::units.
  std::uint32_t level = 0;              // 0 for a leaf switch or a block.
  std::uint32_t link_speed = 1;
};

struct Topology {
  std::string name;
  TopologyKind kind = TopologyKind::Flat;
  std::vector<TopologyUnit> units;  // In the file's order.
  // Ascending; the first is that of a base block, and each is the one before times a power of two.
  std::vector<std::uint32_t> block_sizes;
};

// A unit in an answer.
struct TopologyUnitView {
  std::string name;
  std::uint32_t index = 0;
  std::uint32_t level = 0;
  std::uint32_t link_speed = 0;
  std::string nodes;  // Folded, like the next.
  std::string switches;
  std::uint32_t block_size = 0;  // 0 for a switch.
};

}  // namespace sluice
