// Changes to usage, limits and shares that come from outside the queue.
#pragma once

#include "accounting/tally.h"
#include "core/state.h"

namespace sluice::core {

// The directory has these records already. Only the jobs of users whose terms differ are reviewed.
void follow_directory(State& state, const AccountRecords& changed);
// RawUsage=N. For an account it clears all that is below it.
void set_usage(State& state, accounting::Holder holder, std::uint32_t id, double billing_seconds);
// Charges an attempt that ran under another system to its association and QOS, decayed to the present.
void add_past_usage(State& state, const JobRecord& finished);
// Adds the usage that has changed since the last call.
void save_usage(State& state, Batch& batch);

}  // namespace sluice::core
