#pragma once

#include <string>

#include "sim/replay.h"

namespace sluice::sim {

// An SVG picture of the processors in use and the jobs waiting, over time. Its size does not depend on the log's.
std::string plot_svg(const Schedule& schedule);

}  // namespace sluice::sim
