// Finds room for all components of a waiting job at once.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "scheduler/placer.h"
#include "scheduler/queue.h"

namespace sluice::scheduler {

struct PlacedComponent {
  JobKey key = JobKey::None;
  std::size_t choice = 0;
  const Request* request = nullptr;
  Seconds time_limit = 0;
  Fit fit;
};

// In the components' order. All begin together.
using PlacedJob = std::vector<PlacedComponent>;

class JobPlacer {
 public:
  JobPlacer(Ledger& ledger, Placer& placer) : ledger_(ledger), placer_(placer) {}

  // What the job sees when it asks to start now.
  View present(const Entry& entry, Instant now) const;

  // Lets the view displace those whom all of its components may preempt.
  static void grant_reach(const Entry& entry, View& view);

  // With the shortest limits that it accepts.
  std::optional<PlacedJob> place_now(const Entry& entry, Instant now, std::span<const Position> changed = {});
  std::optional<PlacedJob> place(const Entry& entry, View view, std::span<const Position> changed = {}) {
    return place_together(entry, view, changed);
  }
  // Gives a job with --time-min the longest limits that fit.
  void lengthen(const Entry& entry, PlacedJob& placed);
  // Heeds the job's own promises too, so that each task of an array gets a place of its own.
  std::optional<PlacedJob> place_earliest(const Entry& entry, Instant from);

  // Enters the component in the ledger as a promise. `rank` must last until it is removed.
  void promise(const PlacedComponent& component, JobKey job, UserId user, const Rank& rank);
  void withdraw(const PlacedComponent& component, const Rank& rank);

 private:
  struct Wanted {
    JobKey key = JobKey::None;
    std::span<const Request> choices;
  };

  std::optional<PlacedComponent> place_component(const Wanted& wanted, View view, std::span<const Position> changed);
  std::optional<PlacedJob> place_together(const Entry& entry, View& view, std::span<const Position> changed);
  void lengthen_component(PlacedComponent& component, View view);

  Ledger& ledger_;
  Placer& placer_;
};

}  // namespace sluice::scheduler
