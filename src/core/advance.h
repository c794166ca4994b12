// What the core does of its own accord, and how its driver collects the results.
#pragma once

#include "core/state.h"

namespace sluice::core {

// One bounded slice of reviews, timers and starts. Returns whether it should be called again at once.
bool advance(State& state);
// When advance() next has something to do, if nothing happens before; kForever if never.
Instant next_wake_time(const State& state);
// The changes since the last call.
Batch take_batch(State& state);

}  // namespace sluice::core
