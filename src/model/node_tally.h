// What a node has been through since it was defined. It is stored with the node, so its metrics outlast a restart.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "base/ids.h"

namespace sluice {

// From half a minute to a month. Stored counts follow this order, so it never changes.
constexpr std::array<Seconds, 10> kSpellBounds{30, 60, 300, 900, 3600, 21'600, 43'200, 86'400, 604'800, 2'592'000};

// The periods that a node has spent in one condition.
struct Spells {
  Instant since = 0;  // 0 unless one lasts.
  // Of those that are over.
  std::uint64_t seconds = 0;
  std::vector<std::uint32_t> by_length;  // Up to each of kSpellBounds, and beyond. Empty before the first.
};

struct GpuSplit {
  std::uint64_t allocated = 0;
  std::uint64_t idle = 0;
  std::uint64_t unavailable = 0;
  bool operator==(const GpuSplit&) const = default;
};

struct NodeTally {
  std::uint32_t failures = 0;
  Spells unavailable;  // Down, or drained with no job left.
  Spells draining;
  GpuSplit gpus;
  Instant gpus_since = 0;
  GpuSplit gpu_seconds;  // Until gpus_since.
};

inline GpuSplit gpu_seconds_until(const NodeTally& tally, Instant now) {
  const std::uint64_t passed = now > tally.gpus_since ? now - tally.gpus_since : 0;
  return {tally.gpu_seconds.allocated + passed * tally.gpus.allocated,
          tally.gpu_seconds.idle + passed * tally.gpus.idle,
          tally.gpu_seconds.unavailable + passed * tally.gpus.unavailable};
}

}  // namespace sluice
