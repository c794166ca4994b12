// Between the scheduler's pieces and the model's Allocation.
#pragma once

#include <utility>
#include <vector>

#include "model/job.h"
#include "scheduler/placer.h"

namespace sluice::scheduler {

Allocation allocation_of(const Inventory& inventory, const Demand& demand, const Fit& fit);

// What a started job holds of the nodes that the configuration still has.
std::vector<std::pair<Position, Claim>> claims_of(const Inventory& inventory, const JobRecord& job);

}  // namespace sluice::scheduler
