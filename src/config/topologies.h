// topology.yaml, topology.conf, and the Topology of nodes and partitions.
#pragma once

#include <span>
#include <string_view>

#include "config/reader.h"
#include "model/cluster.h"

namespace sluice::config {

// `config` has all that slurm.conf gives, with TopologyPlugin as the kind of its one topology.
void read_topologies(std::string_view folder, ClusterConfig& config, Reader& reader, Report& report);

// Puts `nodes`, which ascend, where their Topology says, and nowhere else. If that fails, the topologies stay.
Result<> move_nodes(ClusterConfig& config, std::span<const NodeIndex> nodes);

}  // namespace sluice::config
