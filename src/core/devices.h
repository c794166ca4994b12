// What the controller makes of a node's processors and GPUs, and of a job's wishes for devices.
#pragma once

#include <string>
#include <vector>

#include "core/state.h"

namespace sluice::core {

// Reads node.record.hardware as the site says. Returns how its GPUs differ from its definition, if they do.
std::string take_in_devices(State& state, Node& node);
// Also while State::config is yet to have what the node has just reported.
std::vector<std::string> device_files_of(const State& state, NodeIndex index);
// The keys that a host's findings add to the definition with which it joins.
void complete_definition(const ClusterConfig& site, const std::string& name, Hardware found,
                         std::vector<Setting>& keys);

Result<> check_device_options(const ClusterConfig& config, const JobSpec& spec);

}  // namespace sluice::core
