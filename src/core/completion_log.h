// JobCompType: a line in a file, or a run of a script, for each attempt that finishes.
#pragma once

#include "core/state.h"

namespace sluice::core {

void log_completion(State& state, const JobRecord& job);
// Before each batch is taken: its lines are appended together.
void flush_completions(State& state);

}  // namespace sluice::core
