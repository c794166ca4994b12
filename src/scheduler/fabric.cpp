#include "scheduler/fabric.h"

#include <algorithm>
#include <iterator>
#include <set>

namespace sluice::scheduler {

Fabric::Fabric(const Topology& topology, std::span<const std::uint32_t> positions)
    : topology_(&topology),
      leaves_(positions.size(), kNoDomain),
      members_(topology.units.size()),
      above_(topology.units.size()),
      largest_(1),
      parents_(topology.units.size(), kNoDomain) {
  for (Domain unit = 0; unit < topology.units.size(); ++unit) {
    levels_.push_back(topology.units[unit].level);
    if (levels_.back() > 0) continue;
    above_[unit] = {unit};
    for (const auto node : topology.units[unit].nodes) {
      if (leaves_[positions[node]] != kNoDomain) continue;
      leaves_[positions[node]] = unit;
      members_[unit].push_back(positions[node]);
    }
  }
  has_blocks() ? stack_blocks() : stack_switches();
}

void Fabric::stack_switches() {
  const auto& units = topology_->units;
  std::vector<std::vector<Domain>> parents(units.size());
  for (Domain unit = 0; unit < units.size(); ++unit) {
    largest_.resize(std::max<std::size_t>(largest_.size(), units[unit].level + 1));
    largest_[units[unit].level] = std::max<std::size_t>(largest_[units[unit].level], units[unit].nodes.size());
    for (const auto child : units[unit].children) {
      parents[child].push_back(unit);
      parents_[child] = parents[child].front();
    }
  }
  std::vector<Domain> reached_from(units.size(), kNoDomain);
  for (Domain leaf = 0; leaf < units.size(); ++leaf) {
    auto& above = above_[leaf];
    for (std::size_t next = 0; next < above.size(); ++next) {
      for (const auto parent : parents[above[next]]) {
        if (reached_from[parent] != leaf) above.push_back(parent);
        reached_from[parent] = leaf;
      }
    }
    std::ranges::stable_sort(above, {}, [&](Domain domain) { return levels_[domain]; });
  }
}

// Each size joins neighbouring base blocks, and one more level joins them all.
void Fabric::stack_blocks() {
  largest_ = topology_->block_sizes;
  largest_.push_back(kUnlimited);
  for (std::uint32_t level = 1; level < levels(); ++level) {
    const auto width = largest_[level] / largest_.front();
    for (Domain leaf = 0; leaf < above_.size(); ++leaf) {
      if (leaf % width == 0) levels_.push_back(level);
      above_[leaf].push_back(levels_.size() - 1);
    }
  }
}

std::uint32_t Fabric::level_for(std::uint32_t nodes) const {
  std::uint32_t level = 0;
  while (level + 1 < levels() && largest_[level] < nodes) ++level;
  return level;
}

std::span<const std::uint32_t> Fabric::neighbours(std::uint32_t position) const {
  return leaves_[position] == kNoDomain ? std::span<const std::uint32_t>() : members_[leaves_[position]];
}

std::vector<std::uint32_t> Fabric::others_beside(std::vector<std::uint32_t> positions) const {
  std::ranges::sort(positions);
  std::set<Domain> seen;
  std::vector<std::uint32_t> others;
  for (const auto position : positions) {
    if (!seen.insert(leaves_[position]).second) continue;
    std::ranges::copy_if(neighbours(position), std::back_inserter(others),
                         [&](std::uint32_t other) { return !std::ranges::binary_search(positions, other); });
  }
  return others;
}

std::string Fabric::address(std::uint32_t position) const {
  std::string address;
  for (auto unit = leaves_[position]; unit != kNoDomain; unit = parents_[unit]) {
    if (!address.empty()) address.insert(0, ".");
    address.insert(0, topology_->units[unit].name);
  }
  return address;
}

}  // namespace sluice::scheduler
