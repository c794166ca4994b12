// The files beside slurm.conf: gres.conf, cgroup.conf and others.
#pragma once

#include <string_view>

#include "config/reader.h"
#include "model/cluster.h"

namespace sluice::config {

// Reads those that exist in `folder`. `config` must have all that slurm.conf gives.
void check_siblings(std::string_view folder, ClusterConfig& config, Reader& reader, Report& report);

}  // namespace sluice::config
