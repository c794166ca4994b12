// Carries out the plan of kube/worker_plan.h.
#pragma once

#include "kube/world.h"

namespace sluice::kube {

using AllCounts = decltype(WorkerPlan::counts);

// The census must be current.
AllCounts keep_workers(World& world, bool looks_after_hosts);

}  // namespace sluice::kube
