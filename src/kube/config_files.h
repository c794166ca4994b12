// slurm.conf and its siblings, from typed values. The same values always give the same bytes.
#pragma once

#include <string>
#include <vector>

#include "kube/blueprint.h"
#include "model/cluster.h"

namespace sluice::kube {

// By name.
Result<TextMap> render_files(const Blueprint& blueprint);

using NodeKeys = std::vector<Setting>;
// Those of the NodeName line of the set's nodes, but for Topology.
Result<NodeKeys> node_keys(const Blueprint& blueprint, const Resource& set);
// The Topology of a node on that host, or on none yet. Empty if the cluster has none.
std::string topology_of(const Blueprint& blueprint, const Host* host);
// As `sluice join --define` takes them.
std::string definition_text(const NodeKeys& keys);

}  // namespace sluice::kube
