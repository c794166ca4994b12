// AcctGatherEnergyType on a node: what it draws while it has a job, and over time.
#pragma once

#include <cstdint>
#include <memory>

#include "node/stage.h"

namespace sluice::node {

class Journal;

std::unique_ptr<Stage> energy_stage(Services& services);
// Once that stage has cleaned up.
std::uint64_t joules_of(const Journal& journal, AttemptId attempt);

}  // namespace sluice::node
