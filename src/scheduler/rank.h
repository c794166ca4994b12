#pragma once

#include <compare>
#include <cstdint>
#include <tuple>

#include "base/ids.h"

namespace sluice::scheduler {

// A place in the queue. The lesser goes first.
struct Rank {
  std::uint32_t tier = 0;
  std::uint32_t priority = 0;
  std::int32_t nice = 0;
  std::uint32_t choice = 0;
  std::uint64_t sequence = 0;
  JobKey job = JobKey::None;

  // The least rank behind this one.
  Rank successor() const { return {tier, priority, nice, choice + 1, sequence, job}; }

  bool operator==(const Rank&) const = default;
  std::strong_ordering operator<=>(const Rank& other) const {
    return std::tie(other.tier, other.priority, nice, sequence, job, choice) <=>
           std::tie(tier, priority, other.nice, other.sequence, other.job, other.choice);
  }
};

}  // namespace sluice::scheduler
