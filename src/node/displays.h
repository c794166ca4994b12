// --x11 on a node: a display on loopback for the job, with a cookie of its own.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "node/stage.h"

namespace sluice::node {

// It sets Services::displays.
std::unique_ptr<Stage> display_stage(Services& services);
// DISPLAY and XAUTHORITY, if the job has a display here.
std::vector<std::string> display_variables(const Services& services, const Job& job);

}  // namespace sluice::node
