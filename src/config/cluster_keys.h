#pragma once

#include "config/key.h"
#include "model/cluster.h"

namespace sluice::config {

// In the order of scontrol show config, which is also the order in which they are stored.
Keys<ClusterConfig> cluster_keys();

}  // namespace sluice::config
