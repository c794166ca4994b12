// Joins the GPUs that a node has found with what slurm.conf and gres.conf say of it.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "model/cluster.h"
#include "model/node.h"

namespace sluice::config {

// What the node has. Unset where it is not to look for GPUs. Fails with the reason for which it should be drained.
Result<std::optional<std::vector<Gres>>> fit_found_gpus(const ClusterConfig& config, const NodeConfig& node,
                                                        const Hardware& hardware);

// Gives each node of `config` the layout that fits it. `hardware` is by node.
void lay_out_found_gpus(ClusterConfig& config, const std::function<const Hardware&(NodeIndex)>& hardware);

// The entries for the Gres of a host that joins and names no GPUs. It may be empty.
std::string gres_of_newcomer(const ClusterConfig& config, const std::string& name, const Hardware& hardware);

}  // namespace sluice::config
