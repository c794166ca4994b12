// The files beside slurm.conf: gres.conf, cgroup.conf and others.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "config/reader.h"
#include "model/cluster.h"

namespace sluice::config {

// Its path, if it exists.
std::optional<std::string> find_sibling(std::string_view folder, std::string_view name, const Report& report);
// Reads those that exist in `folder`. `config` must have all that slurm.conf gives.
void check_siblings(std::string_view folder, ClusterConfig& config, Reader& reader, Report& report);

}  // namespace sluice::config
