#pragma once

#include <string_view>

#include "config/reader.h"
#include "config/report.h"
#include "model/cluster.h"

namespace sluice::config {

// Adds the hierarchical resources of any resources.yaml in the folder to the configuration's licenses.
void read_resources(std::string_view folder, ClusterConfig& config, Reader& reader, Report& report);

}  // namespace sluice::config
