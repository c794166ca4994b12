// topology.yaml, topology.conf, and the Topology of nodes and partitions.
#pragma once

#include <string_view>

#include "config/reader.h"
#include "model/cluster.h"

namespace sluice::config {

// `config` has all that slurm.conf gives, with TopologyPlugin as the kind of its one topology.
void read_topologies(std::string_view folder, ClusterConfig& config, Reader& reader, Report& report);

}  // namespace sluice::config
