// What a job used of what it held, for seff and the dashboard.
#pragma once

#include <cstdint>
#include <span>

#include "model/step.h"

namespace sluice::render {

struct Used {
  std::uint64_t cpu_us = 0;
  std::uint64_t memory = 0;  // In bytes, of the step that used most: the sum of its tasks' peaks.
  bool estimated = false;    // Those tasks may have had their peaks at different times.
};

Used used_by(std::span<const StepRecord> steps);
// What the job held for as long as it ran, in each of its sizes.
std::uint64_t core_seconds(const JobRecord& job, Instant now);
std::uint64_t held_memory_bytes(const JobRecord& job);

}  // namespace sluice::render
