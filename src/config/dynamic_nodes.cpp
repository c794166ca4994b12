#include "config/dynamic_nodes.h"

#include <algorithm>
#include <iterator>

#include "base/hostlist.h"
#include "config/gres_file.h"
#include "config/nodes.h"
#include "config/topologies.h"

namespace sluice::config {
namespace {

using Indices = std::vector<NodeIndex>;

constexpr NodeIndex kGone = kUnlimited;

Result<> first_error(Report& report) {
  for (const auto& problem : report.take_problems()) {
    if (problem.severity == Severity::Error) return fail(problem.message);
    if (problem.unenforced) return fail(ErrorCode::NotSupported, problem.message);
  }
  return {};
}

// Makes `nodes` the configuration's, and gives every list of nodes their new indices.
void replace_nodes(ClusterConfig& config, std::vector<NodeConfig> nodes, const Indices& new_index) {
  config.nodes = std::move(nodes);
  config.node_directory.reset();
  const auto renumber = [&](Indices& list) {
    for (auto& node : list) node = new_index[node];
    return std::erase(list, kGone) != 0;
  };
  for (auto& set : config.node_sets) renumber(set.nodes);
  for (auto& partition : config.partitions) {
    if (renumber(partition.nodes)) partition.node_list = fold_nodes(config, partition.nodes);
  }
  for (auto& topology : config.topologies) {
    for (auto& unit : topology.units) renumber(unit.nodes);
  }
  for (auto& license : config.licenses) {
    for (auto& layer : license.layers) renumber(layer.nodes);
  }
}

// `nodes` are in order. Returns their indices.
Indices merge_in(ClusterConfig& config, std::vector<NodeConfig> nodes) {
  std::vector<NodeConfig> all;
  all.reserve(config.nodes.size() + nodes.size());
  Indices new_index;
  Indices added;
  auto next = nodes.begin();
  for (auto old = config.nodes.begin(); old != config.nodes.end() || next != nodes.end();) {
    const bool is_new = old == config.nodes.end() || (next != nodes.end() && host_name_less(next->name, old->name));
    (is_new ? added : new_index).push_back(all.size());
    all.push_back(std::move(is_new ? *next++ : *old++));
  }
  replace_nodes(config, std::move(all), new_index);
  return added;
}

// Adds to `members` those of `added` that have the feature, or that are in one of the sets.
bool take_in(const ClusterConfig& config, Indices& members, const Indices& added, const std::string& feature,
             const std::vector<std::string>& sets) {
  const auto belongs = [&](NodeIndex node) {
    const auto has_it = [&](const std::string& name) {
      const auto set = std::ranges::find(config.node_sets, name, &NodeSet::name);
      return set == config.node_sets.end() ? iequals(name, "ALL") : std::ranges::binary_search(set->nodes, node);
    };
    return std::ranges::count(config.nodes[node].features, feature) != 0 || std::ranges::any_of(sets, has_it);
  };
  const auto before = std::ssize(members);
  Indices joining;
  std::ranges::copy_if(added, std::back_inserter(joining), belongs);
  members.insert(members.end(), joining.begin(), joining.end());
  std::ranges::inplace_merge(members, members.begin() + before);
  return !joining.empty();
}

}  // namespace

Result<std::vector<Setting>> parse_node_keys(std::string_view text) {
  std::vector<Setting> settings;
  for (text = trim(text); !text.empty(); text = trim(text)) {
    std::string word;
    for (bool quoted = false; !text.empty() && (quoted || !trim(text.substr(0, 1)).empty()); text.remove_prefix(1)) {
      if (text.front() == '"') {
        quoted = !quoted;
      } else {
        word += text.front();
      }
    }
    const auto [key, value] = split_once(word, '=');
    if (!value) return fail(format("expected Key=value, not '{}'", excerpt(word)));
    settings.push_back({std::string(key), std::string(*value)});
  }
  return settings;
}

Result<std::vector<NodeConfig>> define_nodes(std::span<const Setting> line) {
  if (iequals(line.front().value, "DEFAULT")) return fail(ErrorCode::InvalidNodeName);
  Report report;
  const Place place{report.add_file({})};
  std::vector<Entry> entries;
  entries.reserve(line.size());
  for (const auto& [key, value] : line) entries.push_back({key, value, place});
  Nodes nodes(report);
  nodes.add_nodes(entries);
  ClusterConfig defined;
  nodes.finish(defined);
  SLUICE_TRY(first_error(report));
  return std::move(defined.nodes);
}

Result<> lay_out_devices(ClusterConfig& config, std::vector<NodeConfig>& nodes) {
  ClusterConfig apart{.nodes = std::move(nodes), .gres_types = config.gres_types};
  Report report;
  report.add_file({});
  GresFile(report, config.node_templates ? config.node_templates->gres_lines : std::vector<GresLine>()).finish(apart);
  nodes = std::move(apart.nodes);
  auto& layouts = config.gres_layouts;
  for (auto& node : nodes) {
    const auto& layout = apart.gres_layouts[node.gres_layout];
    node.gres_layout = std::ranges::find(layouts, layout) - layouts.begin();
    if (node.gres_layout == layouts.size()) layouts.push_back(layout);
  }
  return first_error(report);
}

Result<> add_nodes(ClusterConfig& config, std::vector<NodeConfig> nodes) {
  std::ranges::sort(nodes, host_name_less, [](const NodeConfig& node) { return std::string_view(node.name); });
  for (const auto& node : nodes) {
    if (find_node(config, node.name) || std::ranges::count(config.node_sets, node.name, &NodeSet::name) != 0) {
      return fail(format("a node or a set called {} exists already", node.name));
    }
  }
  SLUICE_TRY(lay_out_devices(config, nodes));
  auto added = merge_in(config, std::move(nodes));
  for (auto& set : config.node_sets) take_in(config, set.nodes, added, set.feature, set.sets);
  for (auto& partition : config.partitions) {
    if (take_in(config, partition.nodes, added, "", split_copy(partition.node_sets))) {
      partition.node_list = fold_nodes(config, partition.nodes);
    }
  }
  std::erase_if(added, [&](NodeIndex node) { return config.nodes[node].topology.empty(); });
  return added.empty() ? Result<>() : move_nodes(config, added);
}

void remove_nodes(ClusterConfig& config, std::span<const NodeIndex> nodes) {
  std::vector<NodeConfig> kept;
  Indices new_index(config.nodes.size(), kGone);
  for (NodeIndex index = 0; index < config.nodes.size(); ++index) {
    if (std::ranges::binary_search(nodes, index)) continue;
    new_index[index] = kept.size();
    kept.push_back(std::move(config.nodes[index]));
  }
  replace_nodes(config, std::move(kept), new_index);
}

}  // namespace sluice::config
