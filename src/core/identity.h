// Keys and ids for new records.
#pragma once

#include "core/state.h"

namespace sluice::core {

// Sequences lie this far apart, so that scontrol top can put a job between two others.
constexpr std::uint64_t kSequenceGap = 1 << 16;

JobKey take_key(State& state);
// The next id that no job in the queue has.
JobId take_job_id(State& state);
// Whether the queue has room, and ids, for so many more tasks.
bool has_room_for(const State& state, std::uint64_t tasks);

// Gives some tasks of a pending array record a record of their own, and returns that. The last keep the old one.
Job& split_off(State& state, Job& job, const IndexSet& tasks);

}  // namespace sluice::core
