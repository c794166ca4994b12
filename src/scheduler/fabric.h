// A topology in the form that placement reads.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/ids.h"
#include "model/topology.h"

namespace sluice::scheduler {

// A switch with all that is below it, or a block of any size.
using Domain = std::uint32_t;
constexpr Domain kNoDomain = kUnlimited;

class Fabric {
 public:
  // `positions` is by NodeIndex.
  Fabric(const Topology& topology, std::span<const std::uint32_t> positions);

  const std::string& name() const { return topology_->name; }
  bool has_blocks() const { return topology_->kind == TopologyKind::Block; }
  std::uint32_t levels() const { return static_cast<std::uint32_t>(largest_.size()); }
  // The most nodes that a domain of this level has, or for blocks is meant to have.
  std::uint32_t largest(std::uint32_t level) const { return largest_[level]; }
  // The lowest level with a domain of so many nodes, or else the top.
  std::uint32_t level_for(std::uint32_t nodes) const;
  std::uint32_t level(Domain domain) const { return levels_[domain]; }

  // A node's leaf switch or base block, which is also its index in Topology::units. Of several, the first.
  Domain leaf(std::uint32_t position) const { return leaves_[position]; }
  // The leaf itself and all that it is in, from the bottom. Blocks have one on each level.
  std::span<const Domain> above(Domain leaf) const { return above_[leaf]; }
  // The positions of the nodes of the same leaf, itself included. Empty if it is in none.
  std::span<const std::uint32_t> neighbours(std::uint32_t position) const;
  // The neighbours of these nodes, without them.
  std::vector<std::uint32_t> others_beside(std::vector<std::uint32_t> positions) const;
  // As NodeShare::switches.
  std::string address(std::uint32_t position) const;

 private:
  void stack_switches();
  void stack_blocks();

  const Topology* topology_;
  std::vector<Domain> leaves_;
  std::vector<std::vector<std::uint32_t>> members_;
  std::vector<std::vector<Domain>> above_;
  std::vector<std::uint32_t> levels_;
  std::vector<std::uint32_t> largest_;
  std::vector<Domain> parents_;  // Of several, the first.
};

}  // namespace sluice::scheduler
