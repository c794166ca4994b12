#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "config/gres_file.h"

namespace sluice::config {

// Of each name.
constexpr std::size_t kMaxDevicesPerNode = 1024;

// What one node has, given the lines of gres.conf that are for it.
std::vector<Gres> lay_out_gres(const ClusterConfig& config, const NodeConfig& node,
                               std::span<const GresLine* const> lines, Report& report);

}  // namespace sluice::config
