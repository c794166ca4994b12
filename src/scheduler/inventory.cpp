#include "scheduler/inventory.h"

#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <tuple>

#include "model/changeable_features.h"

namespace sluice::scheduler {
namespace {

auto type_key(const NodeConfig& node) {
  return std::tuple(node.cpus, node.sockets, node.cores_per_socket, node.threads_per_core, node.memory, node.tmp_disk,
                    node.gres_layout, node.restricted_cores_per_gpu, node.specialized_cpus.to_string(),
                    node.specialized_memory);
}

// Equal keys get equal numbers, in the order of first appearance.
template <class Key>
std::uint32_t number(std::map<Key, std::uint32_t>& numbers, const Key& key) {
  return numbers.try_emplace(key, numbers.size()).first->second;
}

// A number for each node, equal for those in the same partitions.
std::vector<std::uint32_t> memberships(const ClusterConfig& config) {
  std::vector<std::uint32_t> membership(config.nodes.size());
  std::uint32_t used = 1;
  for (const auto& partition : config.partitions) {
    std::map<std::uint32_t, std::uint32_t> split;
    for (const auto node : partition.nodes) membership[node] = used + number(split, membership[node]);
    used += split.size();
  }
  return membership;
}

}  // namespace

Consumable consumable_of(const ClusterConfig& config, const PartitionConfig& partition) {
  const auto site = config.scheduling.consumable;
  if (partition.select_parameters.empty() || site == Consumable::Node) return site;
  return partition.select_parameters.starts_with("CR_SOCKET") ? Consumable::Socket : Consumable::Core;
}

void NodeRanges::push_back(const Span& span) {
  if (span.first == span.end) return;
  if (!spans.empty() && spans.back().end == span.first && spans.back().type == span.type) {
    spans.back().end = span.end;
  } else {
    spans.push_back(span);
  }
}

bool NodeRanges::overlaps(Position first, Position end) const {
  const auto span = std::ranges::upper_bound(spans, first, {}, &Span::end);
  return span != spans.end() && span->first < end;
}

std::uint32_t NodeRanges::size() const {
  std::uint32_t total = 0;
  for (const auto& span : spans) total += span.end - span.first;
  return total;
}

NodeRanges NodeRanges::only(std::span<const Position> positions) const {
  NodeRanges result;
  for (const auto& span : spans) {
    for (auto it = std::ranges::lower_bound(positions, span.first); it != positions.end() && *it < span.end; ++it) {
      result.push_back({*it, *it + 1, span.type});
    }
  }
  return result;
}

NodeRanges NodeRanges::without(std::span<const Position> positions) const {
  NodeRanges result;
  for (auto rest : spans) {
    for (auto it = std::ranges::lower_bound(positions, rest.first); it != positions.end() && *it < rest.end; ++it) {
      result.push_back({rest.first, *it, rest.type});
      rest.first = *it + 1;
    }
    result.push_back(rest);
  }
  return result;
}

std::uint32_t Inventory::reach(PartitionIndex partition) const {
  const auto level = level_of(config_.partitions[partition]);
  return level > lowest_preempted_level_ ? level : 0;
}

void Inventory::rearrange(std::shared_ptr<const Topology> topology) {
  *std::ranges::find(fabrics_, topology->name, &Fabric::name) = Fabric(*topology, positions_);
  rearranged_ = std::move(topology);
}

Inventory::Inventory(const ClusterConfig& config) : config_(config), positions_(config.nodes.size()) {
  for (const auto& partition : config.partitions) {
    if (preempt_action(config, partition) == PreemptAction::Off) continue;
    lowest_preempted_level_ = std::min(lowest_preempted_level_, level_of(partition));
  }
  const auto membership = memberships(config);
  auto finest = config.scheduling.consumable;
  for (const auto& partition : config.partitions) finest = std::min(finest, consumable_of(config, partition));
  std::map<decltype(type_key({})), std::uint32_t> type_numbers;
  std::map<std::pair<FeatureSet, FeatureSet>, std::uint32_t> feature_numbers;
  std::vector<std::array<std::uint32_t, 4>> keys;
  keys.reserve(config.nodes.size());
  for (NodeIndex index = 0; index < config.nodes.size(); ++index) {
    const auto& node = config.nodes[index];
    const auto type = number(type_numbers, type_key(node));
    if (type == types_.size()) types_.emplace_back(config, node, finest);
    keys.push_back({node.weight, type, membership[index],
                    number(feature_numbers, std::pair(node.features, node.inactive_features))});
  }

  std::vector<NodeIndex> order(config.nodes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](NodeIndex node) { return keys[node]; });
  std::map<Position, NodeKind> kinds;
  for (const auto node : order) {
    const auto position = size();
    const auto* type = &types_[keys[node][1]];
    if (position == 0 || keys[places_.back().node] != keys[node]) {
      kinds[position] = {{position, position, type}, config.nodes[node].features, active_features(config.nodes[node])};
      features_.insert(config.nodes[node].features.begin(), config.nodes[node].features.end());
    }
    ++kinds.rbegin()->second.span.end;
    positions_[node] = position;
    places_.push_back({node, config.nodes[node].weight, type});
  }
  std::map<const Topology*, const Fabric*> fabrics;
  for (const auto& topology : config.topologies) {
    if (topology.kind != TopologyKind::Flat) fabrics[&topology] = &fabrics_.emplace_back(topology, positions_);
  }
  for (const auto& partition : config.partitions) {
    allows_overlays_ |= partition.over_subscribe >= OverSubscribe::Yes || reach(index_of(partition)) > 0;
    fabric_of_.push_back(fabrics[find_topology(config, partition.topology)]);
    auto& members = kinds_.emplace_back();
    for (const auto& [first, kind] : kinds) {
      if (std::ranges::binary_search(partition.nodes, node(first))) members.push_back(kind);
    }
  }
}

}  // namespace sluice::scheduler
