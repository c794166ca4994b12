#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "config/gres_file.h"

namespace sluice::config {

// Of each name.
constexpr std::size_t kMaxDevicesPerNode = 1024;

// An entry of a node's Gres: name[:type][:no_consume][:count]
Gres read_declared(std::string_view text);
// The AutoDetect that holds for the node of these lines, or null.
const Value* detection_of(std::span<const GresLine* const> lines);
// The threads of the sockets that have any of `cores`.
IndexSet sockets_of(const NodeConfig& node, const IndexSet& cores);

// What one node has, given the lines of gres.conf that are for it.
std::vector<Gres> lay_out_gres(const ClusterConfig& config, const NodeConfig& node,
                               std::span<const GresLine* const> lines, Report& report);

}  // namespace sluice::config
