// A tree that keeps a job within a set, a TPU slice, and where the cloud tells of them, a block and a sub-block.
#include <algorithm>

#include "core/cloud_state.h"

namespace sluice::core {
namespace {

constexpr std::string_view kName = "cloud";

class TreeBuilder {
 public:
  // Below the top, under switches of these names.
  void add(NodeIndex node, const std::vector<std::string>& path) {
    std::uint32_t unit = 0;
    for (std::size_t depth = 0;; ++depth) {
      auto& here = tree_.units[unit];
      here.nodes.push_back(node);
      here.level = std::max<std::uint32_t>(here.level, path.size() - depth);
      if (depth == path.size()) return;
      const auto [child, is_new] = by_name_.try_emplace({unit, path[depth]}, tree_.units.size());
      if (is_new) {
        here.children.push_back(child->second);
        tree_.units.push_back({path[depth]});
      }
      unit = child->second;
    }
  }
  Topology finish() && { return std::move(tree_); }

 private:
  Topology tree_{std::string(kName), TopologyKind::Tree, {{std::string(kName)}}};
  std::map<std::pair<std::uint32_t, std::string>, std::uint32_t> by_name_;
};

Topology make_tree(const State& state) {
  std::set<const Pool*> placed;
  for (const auto& node : state.nodes) {
    if (!node.record.power.place.empty()) placed.insert(terms_of(state, node).pool);
  }
  TreeBuilder builder;
  for (const auto& node : state.nodes) {
    const auto& terms = terms_of(state, node);
    std::vector<std::string> path{terms.pool != nullptr ? terms.pool->set->name : "_site"};
    const auto place = split(node.record.power.place, "/");
    if (terms.pool != nullptr && terms.pool->set->is_tpu()) {
      path.push_back(format("{}_{}", path[0], terms.position / terms.pool->set->slice_hosts));
    } else if (terms.pool != nullptr && placed.contains(terms.pool)) {
      for (const auto part : place) path.push_back(format("{}_{}", path[0], part));
      if (place.empty()) path.push_back(path[0] + "_unplaced");
    }
    builder.add(state.index_of(node), path);
  }
  return std::move(builder).finish();
}

}  // namespace

void add_cloud_topology(State& state, ClusterConfig& config) {
  auto& cloud = *state.cloud;
  cloud.topology.reset();
  if (cloud.pools.empty() || find_topology(config, kName) != nullptr) return;
  const bool site_is_flat = config.topologies.front().kind == TopologyKind::Flat;
  const auto is_vm = [&](NodeIndex node) { return state.power->terms[node].pool != nullptr; };
  const auto is_tpu = [](const Pool* pool) { return pool->set->is_tpu(); };
  for (auto& partition : config.partitions) {
    const auto pools = cloud.pools_of_partition.find(partition.name);
    if (pools == cloud.pools_of_partition.end() || !partition.topology.empty()) continue;
    const bool has_only_vms = std::ranges::all_of(partition.nodes, is_vm);
    if (site_is_flat || has_only_vms) partition.topology = kName;
    partition.exclusive_topology |= has_only_vms && std::ranges::all_of(pools->second, is_tpu);
  }
  cloud.topology = std::make_shared<const Topology>(config.topologies.emplace_back(make_tree(state)));
}

void refine_cloud_topology(State& state) {
  auto& cloud = *state.cloud;
  cloud.topology_time = kForever;
  if (!cloud.topology) return;
  cloud.topology = std::make_shared<const Topology>(make_tree(state));
  state.scheduler->rearrange(cloud.topology);
}

const Topology* cloud_topology(const State& state, std::string_view name) {
  if (!state.cloud) return nullptr;
  const bool is_the_only_one = name.empty() && state.config->topologies.front().kind == TopologyKind::Flat;
  return name == kName || is_the_only_one ? state.cloud->topology.get() : nullptr;
}

}  // namespace sluice::core
