#include "scheduler/inventory.h"

#include <algorithm>
#include <array>
#include <map>
#include <numeric>

namespace sluice::scheduler {
namespace {

NodeType type_of(const NodeConfig& node) {
  return {.cpus = std::max(node.cpus, 1U),
          .sockets = std::max(node.sockets, 1U),
          .cores_per_socket = std::max(node.cores_per_socket, 1U),
          .threads_per_core = std::max(node.threads_per_core, 1U),
          .memory = node.memory == 0 ? kUnknownMemory : node.memory,
          .tmp_disk = node.tmp_disk};
}

std::uint32_t threads_per_cpu(const NodeType& type) { return std::max(type.threads() / type.cpus, 1U); }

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

std::uint32_t NodeType::grain(Consumable consumable) const {
  if (consumable == Consumable::Cpu) return 1;
  return consumable == Consumable::Socket ? cpus_per_socket() : cpus_per_core();
}

IndexSet NodeType::thread_ids(const CpuMask& mask) const {
  IndexSet ids;
  const auto width = threads_per_cpu(*this);
  mask.for_each([&](std::uint32_t cpu) {
    for (std::uint32_t thread = 0; thread < width; ++thread) ids.push_back(cpu * width + thread);
  });
  return ids;
}

CpuMask NodeType::mask_of(const IndexSet& thread_ids, Consumable consumable) const {
  CpuMask mask;
  const auto width = threads_per_cpu(*this);
  const auto unit = grain(consumable);
  thread_ids.for_each([&](std::uint32_t thread) {
    if (const auto cpu = thread / width; cpu < cpus && !mask.has(cpu)) mask.add(cpu - cpu % unit, unit);
  });
  return mask;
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

Inventory::Inventory(const ClusterConfig& config) : config_(config), positions_(config.nodes.size()) {
  const auto membership = memberships(config);
  std::map<NodeType, std::uint32_t> type_numbers;
  std::map<std::vector<std::string>, std::uint32_t> feature_numbers;
  std::vector<std::array<std::uint32_t, 4>> keys;
  keys.reserve(config.nodes.size());
  for (NodeIndex index = 0; index < config.nodes.size(); ++index) {
    const auto& node = config.nodes[index];
    keys.push_back(
        {node.weight, number(type_numbers, type_of(node)), membership[index], number(feature_numbers, node.features)});
  }
  types_.resize(type_numbers.size());
  for (const auto& [type, index] : type_numbers) types_[index] = type;

  std::vector<NodeIndex> order(config.nodes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](NodeIndex node) { return keys[node]; });
  std::map<Position, NodeKind> kinds;
  for (const auto node : order) {
    const auto position = size();
    const auto* type = &types_[keys[node][1]];
    if (position == 0 || keys[places_.back().node] != keys[node]) {
      kinds[position] = {{position, position, type}, config.nodes[node].features};
      features_.insert(config.nodes[node].features.begin(), config.nodes[node].features.end());
    }
    ++kinds.rbegin()->second.span.end;
    positions_[node] = position;
    places_.push_back({node, config.nodes[node].weight, type});
  }
  for (const auto& partition : config.partitions) {
    auto& members = kinds_.emplace_back();
    for (const auto& [first, kind] : kinds) {
      if (std::ranges::binary_search(partition.nodes, node(first))) members.push_back(kind);
    }
  }
}

}  // namespace sluice::scheduler
