#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <utility>

#include "base/ids.h"

namespace sluice::scheduler {

// What all cohorts have in common.
struct Drift {
  double rise = 0;  // What ageing has added.
  std::uint32_t share_changes = 0;
};

// Ranks whose points change together, and which therefore never pass each other: see Cohorts.
struct Cohort {
  double share = 0;  // The points for fair share; a whole number.
  const Drift* drift = nullptr;
  bool ages = false;
};

// A place in the queue. The lesser goes first.
struct Rank {
  std::uint32_t tier = 0;
  std::uint32_t choice = 0;
  double points = 0;
  const Cohort* cohort = nullptr;  // Adds to the points.
  std::uint64_t sequence = 0;
  JobKey job = JobKey::None;

  // With time, ranks pass only those of the other pace. An ordered container must hold one pace's, or be made anew.
  static constexpr std::size_t kPaces = 2;
  std::size_t pace() const { return cohort != nullptr && cohort->ages ? 1 : 0; }
  double points_with_share() const { return cohort != nullptr ? points + cohort->share : points; }
  double present_points() const { return points_with_share() + (pace() != 0 ? cohort->drift->rise : 0); }

  // The least rank behind this one.
  Rank successor() const { return {tier, choice + 1, points, cohort, sequence, job}; }

  bool operator==(const Rank&) const = default;
  std::strong_ordering operator<=>(const Rank& other) const {
    if (tier != other.tier) return other.tier <=> tier;
    const bool same_pace = cohort == other.cohort || pace() == other.pace();
    const auto [mine, theirs] = cohort == other.cohort ? std::pair(points, other.points)
                                : same_pace            ? std::pair(points_with_share(), other.points_with_share())
                                                       : std::pair(present_points(), other.present_points());
    if (mine != theirs) return mine > theirs ? std::strong_ordering::less : std::strong_ordering::greater;
    // Sums that round alike could otherwise form a circle.
    if (!same_pace) return pace() <=> other.pace();
    return std::tie(sequence, job, choice) <=> std::tie(other.sequence, other.job, other.choice);
  }
};

}  // namespace sluice::scheduler
