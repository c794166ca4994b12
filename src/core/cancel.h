#pragma once

#include "core/sweep.h"

namespace sluice::core {

Sweep cancel(State& state, const Actor& actor, const Cancel& request);
Result<> release_allocation(State& state, const Actor& actor, const ReleaseAllocation& release);
// Its srun or salloc has gone without a word.
void abandon_allocation(State& state, JobKey key);
// Whether the job lasts only while a command follows it.
bool needs_follower(const JobRecord& job);

}  // namespace sluice::core
