#pragma once

#include "daemon/cluster_folder.h"
#include "model/cluster.h"

namespace sluice::daemon {

// Fails if this controller would make keys of its own, which the cluster's other controllers and hosts do not know.
Result<> check_shared_keys(const ClusterFolder& folder, const Setup& setup, const ClusterConfig& config);

}  // namespace sluice::daemon
