// Batch nodes allocate steps. The controller only records what they report.
#pragma once

#include <span>

#include "core/state.h"

namespace sluice::core {

// The node that allocates the job's steps: its batch node, or its heterogeneous leader's. Empty if it has not started.
std::string step_manager(State& state, const JobRecord& job);

void record_steps(State& state, const Node& reporter, std::span<const StepRecord> steps);
// Ends the records of steps that the node never reported as over.
void close_steps(State& state, const JobRecord& job);

}  // namespace sluice::core
