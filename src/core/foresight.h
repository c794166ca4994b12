// What a reconfigure would carry over into new files, for a plan, which must not show that as a change.
#pragma once

#include "core/state.h"

namespace sluice::core {

// In power_setup.cpp: kept exclusions, and the shapes below.
void foresee_power(const State& state, ClusterConfig& files);
// In cloud_setup.cpp: gives each set's nodes the shape that has been learnt. Returns a line for each that keeps its
// own.
std::vector<std::string> shape_as_learnt(const Cloud& cloud, ClusterConfig& config);

}  // namespace sluice::core
