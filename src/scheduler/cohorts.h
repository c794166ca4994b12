// The points that change while jobs wait. All that age gain alike, and an association's jobs have one fair share, so
// their ranks point to those figures and no job is sorted again: only the order among cohorts can change.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <unordered_map>
#include <utility>

#include "scheduler/rank.h"

namespace sluice::scheduler {

class Cohorts {
 public:
  explicit Cohorts(double points_per_second) : rate_(points_per_second) {}
  Cohorts(const Cohorts&) = delete;
  Cohorts& operator=(const Cohorts&) = delete;

  using ByPace = std::array<Cohort, Rank::kPaces>;

  void start_ageing(Rank& rank, Instant since) const {
    rank.points -= rate_ * static_cast<double>(since);
    rank.cohort = &ageing_;
  }
  // `points` count only if the association is new here.
  void give_share(Rank& rank, AssociationId association, double points) {
    const ByPace fresh{{{points, &drift_, false}, {points, &drift_, true}}};
    rank.cohort = &by_association_.try_emplace(association, fresh).first->second[rank.pace()];
    // So that adding a share never rounds, which could make equals of ranks that differ.
    rank.points = std::round(rank.points * kStepsPerPoint) / kStepsPerPoint;
  }
  ByPace* find(AssociationId association) {
    const auto found = by_association_.find(association);
    return found == by_association_.end() ? nullptr : &found->second;
  }
  void note_share_change() { ++drift_.share_changes; }

  void add(const Rank& rank) {
    ++queued_[rank.pace()];
    seen_[rank.pace()] = true;
  }
  void remove(const Rank& rank) { --queued_[rank.pace()]; }

  // Returns whether some ranks may have passed others.
  bool move_to(Instant now) {
    if (std::exchange(now_, now) == now) return false;
    drift_.rise = rate_ * static_cast<double>(now);
    if (!seen_[0] || !seen_[1]) return false;
    seen_ = {queued_[0] > 0, queued_[1] > 0};
    return true;
  }
  // A job that passes another may be free to start, though nothing else has happened.
  Instant next_wake_time() const { return queued_[0] > 0 && queued_[1] > 0 ? now_ + kSecondsBetweenLooks : kForever; }

 private:
  static constexpr Seconds kSecondsBetweenLooks = 60;
  static constexpr double kStepsPerPoint = 1024;

  double rate_;
  Drift drift_;
  Cohort ageing_{0, &drift_, true};
  std::unordered_map<AssociationId, ByPace> by_association_;
  Instant now_ = 0;
  std::array<std::size_t, Rank::kPaces> queued_{};
  std::array<bool, Rank::kPaces> seen_{};  // Since the order was last made anew.
};

}  // namespace sluice::scheduler
