// Which limits hold a job back, for those who ask.
#pragma once

#include <string>
#include <vector>

#include "core/privacy.h"
#include "core/state.h"

namespace sluice::core {

// Slurm's name for the first; empty if the job only waits for its turn at a limit that has room.
std::string limit_reason(const State& state, JobKey leader);
std::vector<LimitOutlook> limit_outlooks(const State& state, const Sight& sight, const JobRecord& leader);

}  // namespace sluice::core
