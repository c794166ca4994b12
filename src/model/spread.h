// How what a step used is spread over its tasks.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "model/job.h"

namespace sluice {

struct StepRecord;

enum class Metric : std::uint8_t { Cpu, Read, Written, Resident, Pages, Virtual, Energy, GpuMemory, GpuUse };

struct Extreme {
  std::uint64_t value = 0;
  std::string node;
  std::uint32_t task = 0;
};

struct Spread {
  std::uint64_t total = 0;
  Extreme least;
  Extreme most;
};

// One for each Metric up to the last that was measured, or none.
using Spreads = std::vector<Spread>;

// In microseconds, bytes, faults, joules or percent.
std::uint64_t amount_of(Metric metric, const Usage& usage);
Spreads spreads_of_task(const Usage& usage, std::string_view node, std::uint32_t task);
// Also for a step of one task. None until it has ended, or if it was never measured.
Spreads spreads_of(const StepRecord& step);
// Of equal extremes, the lowest task's is kept.
void add_spreads(Spreads& sum, const Spreads& part);
// Adds times, bytes, faults and energy, and keeps the higher of each peak.
void add_usage(Usage& sum, const Usage& part);

}  // namespace sluice
