// Bounds the work that one request's choice of jobs can cause.
#pragma once

#include "core/state.h"
#include "model/queries.h"

namespace sluice::core {

// These drop repeats, and refuse what would name the same records over and over.
Result<> bound_selection(State& state, std::vector<JobRef>& refs);
Result<> bound_selection(State& state, JobFilter& filter);

}  // namespace sluice::core
