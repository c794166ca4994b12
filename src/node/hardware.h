#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/node.h"
#include "node/processors.h"

namespace sluice::node {

// The CPUs that this process may use, in the order (socket * cores + core) * threads + thread.
Result<std::vector<Processor>> usable_processors();
Hardware describe_hardware(const std::vector<Processor>& processors);
NodeHealth measure_health();
// Changes when the host boots.
std::string boot_id();

}  // namespace sluice::node
