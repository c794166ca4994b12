// Counts nodes by what they could do for a request, for explaining a wait. It changes nothing.
#pragma once

#include "model/explanation.h"
#include "scheduler/ledger.h"
#include "scheduler/shape.h"

namespace sluice::scheduler {

// The nodes that could take a part of the job, were they idle.
NodeRanges suitable_nodes(const Demand& demand);
// `view` is how the job sees the present.
NodeCensus take_census(const Ledger& ledger, const Demand& demand, View view);

}  // namespace sluice::scheduler
