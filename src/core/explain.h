// sluice why. Its work is bounded, and it tells only what squeue and sinfo would.
#pragma once

#include "core/state.h"
#include "model/explanation.h"

namespace sluice::core {

// Fails with InvalidJobId if the queue has no such job.
Result<Explanation> explain(State& state, const Actor& actor, const JobRef& ref);

}  // namespace sluice::core
