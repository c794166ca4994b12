#include "model/cluster.h"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <numeric>

#include "base/hostlist.h"
#include "base/text.h"

namespace sluice {

struct NodeDirectory {
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };
  boost::unordered_flat_map<std::string, NodeIndex, Hash, std::equal_to<>> by_name;
};

void index_nodes(ClusterConfig& config) {
  auto directory = std::make_shared<NodeDirectory>();
  directory->by_name.reserve(config.nodes.size());
  for (NodeIndex node = 0; node < config.nodes.size(); ++node)
    directory->by_name.emplace(config.nodes[node].name, node);
  config.node_directory = std::move(directory);
}

std::optional<NodeIndex> find_node(const ClusterConfig& config, std::string_view name) {
  if (const auto& directory = config.node_directory) {
    const auto found = directory->by_name.find(name);
    return found == directory->by_name.end() ? std::nullopt : std::optional(found->second);
  }
  const auto found = std::ranges::lower_bound(config.nodes, name, host_name_less,
                                              [](const NodeConfig& node) { return std::string_view(node.name); });
  if (found == config.nodes.end() || found->name != name) return std::nullopt;
  return static_cast<NodeIndex>(found - config.nodes.begin());
}

const PartitionConfig* find_partition(const ClusterConfig& config, std::string_view name) {
  const auto found = std::ranges::find(config.partitions, name, &PartitionConfig::name);
  return found == config.partitions.end() ? nullptr : &*found;
}

const Topology* find_topology(const ClusterConfig& config, std::string_view name) {
  const auto found =
      name.empty() ? config.topologies.begin() : std::ranges::find(config.topologies, name, &Topology::name);
  return found == config.topologies.end() ? nullptr : &*found;
}

Result<std::vector<NodeIndex>> resolve_nodes(const ClusterConfig& config, std::string_view list) {
  const auto names = expand_hostlist(list);
  if (!names) return fail(ErrorCode::InvalidNodeName, describe(names.error()));
  std::vector<NodeIndex> nodes;
  std::vector<bool> set_is_named(config.node_sets.size());
  bool all = false;
  for (const auto& name : *names) {
    // Lists mostly follow the nodes' own order, which saves the search.
    const NodeIndex next = nodes.empty() ? 0 : nodes.back() + 1;
    if (next < config.nodes.size() && config.nodes[next].name == name) {
      nodes.push_back(next);
    } else if (const auto node = find_node(config, name)) {
      nodes.push_back(*node);
    } else if (const auto set = std::ranges::find(config.node_sets, name, &NodeSet::name);
               set != config.node_sets.end()) {
      auto named = set_is_named[static_cast<std::size_t>(set - config.node_sets.begin())];
      if (!named) nodes.insert(nodes.end(), set->nodes.begin(), set->nodes.end());
      named = true;
    } else if (iequals(name, "ALL")) {
      all = true;
    } else {
      return fail(ErrorCode::InvalidNodeName);
    }
  }
  if (all) {
    nodes.resize(config.nodes.size());
    std::iota(nodes.begin(), nodes.end(), NodeIndex{0});
    return nodes;
  }
  if (!std::ranges::is_sorted(nodes)) std::ranges::sort(nodes);
  nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
  return nodes;
}

std::string fold_nodes(const ClusterConfig& config, const std::vector<NodeIndex>& nodes) {
  std::vector<std::string> names;
  names.reserve(nodes.size());
  for (const NodeIndex node : nodes) names.push_back(config.nodes[node].name);
  return fold_hostlist(names);
}

}  // namespace sluice
