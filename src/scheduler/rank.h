#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <utility>

#include "base/ids.h"

namespace sluice::scheduler {

// A place in the queue. The lesser goes first.
struct Rank {
  std::uint32_t tier = 0;
  std::uint32_t choice = 0;
  double points = 0;
  const double* rise = nullptr;  // Adds to the points, and changes with time: see Ageing.
  std::uint64_t sequence = 0;
  JobKey job = JobKey::None;

  // Ranks of one cohort never pass each other. An ordered container must hold only one cohort's, or be made anew.
  static constexpr std::size_t kCohorts = 2;
  std::size_t cohort() const { return rise != nullptr ? 1 : 0; }
  double present_points() const { return rise != nullptr ? points + *rise : points; }

  // The least rank behind this one.
  Rank successor() const { return {tier, choice + 1, points, rise, sequence, job}; }

  bool operator==(const Rank&) const = default;
  std::strong_ordering operator<=>(const Rank& other) const {
    if (tier != other.tier) return other.tier <=> tier;
    const auto [mine, theirs] =
        rise == other.rise ? std::pair(points, other.points) : std::pair(present_points(), other.present_points());
    if (mine != theirs) return mine > theirs ? std::strong_ordering::less : std::strong_ordering::greater;
    // Sums that round alike could otherwise form a circle.
    if (rise != other.rise) return cohort() <=> other.cohort();
    return std::tie(sequence, job, choice) <=> std::tie(other.sequence, other.job, other.choice);
  }
};

}  // namespace sluice::scheduler
