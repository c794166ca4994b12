// What became of the cluster's time, and of its reservations'.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "accounting/usage_sums.h"

namespace sluice::accounting {

// An event's part of a period. One that is still open ends as planned, at the latest.
Period part_of(const Event& event, Period period);
// Only `count` and `reported`.
std::vector<ClusterUsage> capacity_in(Period period, const std::vector<Tres>& tres, const std::vector<Event>& events);

// What jobs used of each period of a reservation.
class ReservedUse {
 public:
  ReservedUse(Period period, const std::vector<Tres>& tres, const UsageTerms& terms, std::vector<Event> reservations);

  void add(std::span<const Stretch> stretches);
  // Calls `visit` with each period of the stretch's reservation that it ran in, and the time that they share.
  template <class Visit>
  void for_each_overlap(const Stretch& stretch, Visit visit) {
    const auto periods = periods_of_[stretch.charge];
    auto it = std::ranges::upper_bound(periods, stretch.start, {}, [](const auto& one) { return one.period.end; });
    for (; it != periods.end() && it->period.start < stretch.end(); ++it) {
      const auto shared =
          part_of(it->period, {std::max(stretch.start, period_.begin), std::min(stretch.end(), period_.end)});
      if (shared.begin < shared.end) visit(*it, shared);
    }
  }
  const std::vector<ReservationUsage>& all() const { return all_; }
  // The time that they stood idle, shared evenly among the associations that could have used them.
  std::vector<UsageRow> idle_rows() const;

 private:
  Period period_;
  const std::vector<Tres>& tres_;
  ChargeAmounts amounts_;
  std::vector<ReservationUsage> all_;                    // By name and start.
  std::vector<std::span<ReservationUsage>> periods_of_;  // By charge.
};

// Each hour is settled by itself, as in Slurm: jobs that waited count as Planned only as far as that hour had room.
class Utilization {
 public:
  Utilization(Period period, const std::vector<Tres>& tres, const UsageTerms& terms, const std::vector<Event>& events,
              std::vector<Event> reservations);

  void add(std::span<const Stretch> stretches);
  void add_waiting(Period waited, std::uint64_t cpus);
  std::vector<ClusterUsage> result() const;

 private:
  // An amount over time. Adding a period costs the same however long it is.
  class Timeline {
   public:
    explicit Timeline(Period period);
    void add(Period period, std::int64_t amount);
    std::vector<std::int64_t> by_hour() const;

   private:
    struct Hour {
      std::int64_t change = 0;  // Of the amount.
      std::int64_t missed = 0;  // What those changes would have added, had they come as the hour began.
    };
    Period period_;
    std::vector<Hour> hours_;
  };
  struct Timelines {
    explicit Timelines(Period period) : total(period), allocated(period), down(period), planned_down(period) {}
    Timeline total;
    Timeline allocated;
    Timeline down;
    Timeline planned_down;
  };

  void add_event(const Event& event, Period period, Timeline Timelines::* line, int sign = 1);
  void excuse_outages(const Event& maintenance, const std::vector<Event>& events);

  Period period_;
  const std::vector<Tres>& tres_;
  std::vector<ClusterUsage> capacity_;
  ChargeAmounts amounts_;
  std::vector<std::int64_t> waiting_cpus_;  // By charge.
  ReservedUse reserved_;
  std::vector<Timelines> lines_;  // By TRES.
  Timeline waiting_;
};

}  // namespace sluice::accounting
