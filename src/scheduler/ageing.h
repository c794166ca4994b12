// The points that waiting jobs gain with time. All gain alike, so their ranks share one figure and no queue is sorted
// again; only their order among the ranks that do not age can change.
#pragma once

#include <array>
#include <cstddef>
#include <utility>

#include "scheduler/rank.h"

namespace sluice::scheduler {

class Ageing {
 public:
  explicit Ageing(double points_per_second) : rate_(points_per_second) {}
  Ageing(const Ageing&) = delete;
  Ageing& operator=(const Ageing&) = delete;

  void start(Rank& rank, Instant since) const {
    rank.points -= rate_ * static_cast<double>(since);
    rank.rise = &rise_;
  }
  void add(const Rank& rank) {
    ++queued_[rank.cohort()];
    seen_[rank.cohort()] = true;
  }
  void remove(const Rank& rank) { --queued_[rank.cohort()]; }

  // Returns whether some ranks may have passed others.
  bool move_to(Instant now) {
    if (std::exchange(now_, now) == now) return false;
    rise_ = rate_ * static_cast<double>(now);
    if (!seen_[0] || !seen_[1]) return false;
    seen_ = {queued_[0] > 0, queued_[1] > 0};
    return true;
  }
  // A job that passes another may be free to start, though nothing else has happened.
  Instant next_wake_time() const { return queued_[0] > 0 && queued_[1] > 0 ? now_ + kSecondsBetweenLooks : kForever; }

 private:
  static constexpr Seconds kSecondsBetweenLooks = 60;

  double rate_;
  double rise_ = 0;
  Instant now_ = 0;
  std::array<std::size_t, Rank::kCohorts> queued_{};
  std::array<bool, Rank::kCohorts> seen_{};  // Since the order was last made anew.
};

}  // namespace sluice::scheduler
