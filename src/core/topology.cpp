#include "core/topology.h"

#include <algorithm>

#include "base/hostlist.h"
#include "base/text.h"
#include "core/cloud.h"

namespace sluice::core {

Instant switch_deadline(const ClusterConfig& config, const JobRecord& job) {
  const auto& asked = job.spec->resources;
  if (asked.switches == 0) return 0;
  return job.eligible_time + std::min(asked.switch_wait.value_or(kForever), config.scheduling.max_switch_wait);
}

Result<std::vector<TopologyUnitView>> list_topology(const State& state, std::string_view name, std::string_view unit,
                                                    std::string_view node) {
  const auto& config = *state.config;
  const auto present = [&](std::string_view named) {
    const auto* made = cloud_topology(state, named);
    return made != nullptr ? made : find_topology(config, named);
  };
  const auto* topology = present(name);
  if (topology == nullptr) {
    topology = present("");
    (find_node(config, name) ? node : unit) = name;
  }
  const auto wanted = find_node(config, node);
  if (!node.empty() && !wanted) return fail(ErrorCode::InvalidNodeName);
  std::vector<TopologyUnitView> views;
  for (std::uint32_t index = 0; index < topology->units.size(); ++index) {
    const auto& each = topology->units[index];
    if ((!unit.empty() && each.name != unit) || (wanted && !std::ranges::binary_search(each.nodes, *wanted))) continue;
    std::vector<std::string> children;
    children.reserve(each.children.size());
    for (const auto child : each.children) children.push_back(topology->units[child].name);
    views.push_back({each.name, index, each.level, each.link_speed, fold_nodes(config, each.nodes),
                     fold_hostlist(children),
                     topology->kind == TopologyKind::Block ? topology->block_sizes.front() : 0});
  }
  if (views.empty() && !unit.empty()) return fail(format("there is no topology, switch or block {}", printable(unit)));
  return views;
}

}  // namespace sluice::core
