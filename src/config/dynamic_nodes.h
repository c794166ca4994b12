// Nodes that come and go while the files stay as they are.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "model/cluster.h"

namespace sluice::config {

// "CPUs=4 Features=a,b", with values in double quotes or not.
Result<std::vector<Setting>> parse_node_keys(std::string_view text);
// The nodes of a NodeName line, which is the first setting. NodeName=DEFAULT lines do not count for it.
Result<std::vector<NodeConfig>> define_nodes(std::span<const Setting> line);

// Gives nodes that the configuration does not yet have their devices from gres.conf.
Result<> lay_out_devices(ClusterConfig& config, std::vector<NodeConfig>& nodes);
// They enter the sets and partitions that take ALL or a feature of theirs, get their devices from gres.conf, and go
// where their Topology says. After a failure `config` is of no use.
Result<> add_nodes(ClusterConfig& config, std::vector<NodeConfig> nodes);
// `nodes` ascend.
void remove_nodes(ClusterConfig& config, std::span<const NodeIndex> nodes);

}  // namespace sluice::config
