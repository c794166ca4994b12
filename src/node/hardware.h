#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/node.h"
#include "node/processors.h"

namespace sluice::node {

// Its shape is that of the default view.
Hardware describe_hardware(const std::vector<Processor>& processors, std::vector<FoundGpu> gpus);
NodeHealth measure_health();
// Changes when the host boots.
std::string boot_id();

}  // namespace sluice::node
