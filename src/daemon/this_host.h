#pragma once

#include <string>

#include "model/node.h"

namespace sluice::daemon {

// Without its domain.
std::string host_name();
// By the text alone: it asks no name server.
bool names_this_host(std::string_view name_or_address);

Result<Hardware> find_hardware();
// A slurm.conf for one node.
std::string config_for(const std::string& node_name, const Hardware& hardware);

}  // namespace sluice::daemon
