#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/node.h"

namespace sluice::node {

// What this process may use of its host. It reads sysfs, which takes a fraction of the time and memory of hwloc.
Hardware detect_hardware();
NodeHealth measure_health();
// Changes when the host boots.
std::string boot_id();

// The kernel's number for each CPU that this process may use, in the order (socket * cores + core) * threads + thread.
std::vector<std::uint32_t> cpus_in_layout_order();
std::uint32_t numa_node_of(std::uint32_t cpu);

}  // namespace sluice::node
