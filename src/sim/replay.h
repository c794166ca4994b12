// Drives the real core and scheduler through a log, with a simulated clock and nodes that answer at once.
#pragma once

#include <functional>
#include <vector>

#include "sim/machine.h"

namespace sluice::sim {

// Times are the log's.
struct Run {
  Seconds submit_time = 0;
  Seconds start_time = 0;
  Seconds end_time = 0;
  Seconds run_time = 0;  // Less than from start to end if it was suspended.
  std::uint32_t size = 0;
};

struct Schedule {
  std::uint64_t processors = 0;
  std::vector<Run> runs;  // By submission.
  std::uint64_t skipped = 0;
};

// Is told, after each event, how many of the log's jobs have been dealt with.
using Progress = std::function<void(std::size_t)>;

Result<Schedule> replay(const Log& log, const Machine& machine, const Progress& progress = {});

}  // namespace sluice::sim
