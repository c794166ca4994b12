// What the core keeps for the site's programs, and the moments of a job's life at which they run.
#pragma once

#include <cstdint>
#include <string>

#include "core/state.h"

namespace sluice::core {

struct Hooks {
  std::uint32_t programs_numbered = 0;  // In this epoch.
  std::size_t stored_programs = 0;
};

// Once the jobs and nodes are back. Takes up whatever had not ended.
Result<> restore_hooks(State& state, const std::vector<NamedRecord>& stored);

}  // namespace sluice::core
