// How good a schedule is.
#pragma once

#include <string>

#include "sim/replay.h"

namespace sluice::sim {

struct Figures {
  std::uint64_t jobs = 0;
  std::uint64_t skipped = 0;
  double mean_wait = 0;
  Seconds max_wait = 0;
  double mean_bounded_slowdown = 0;
  double utilization = 0;  // From the first submission to the last end.
};

// From the first submission to the last end; 0 without jobs.
Seconds span_of(const Schedule& schedule);
Figures figures_of(const Schedule& schedule);

std::string to_text(const Figures& figures);
std::string to_json(const Figures& figures);

}  // namespace sluice::sim
