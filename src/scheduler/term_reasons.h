#pragma once

#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "scheduler/placer.h"
#include "scheduler/scheduler.h"

namespace sluice::scheduler {

// Tells whether licenses or reservations are what a job waits for.
class TermReasons {
 public:
  TermReasons(const Ledger& ledger, Placer& placer) : ledger_(ledger), placer_(placer) {}

  // For a job that could run, were the usable nodes idle. `view` is how it sees the present.
  std::optional<Waiting> obstacle(const Demand& demand, View view);
  // After a change to the reservations or the usable nodes.
  void forget() { fits_.clear(); }

 private:
  const Ledger& ledger_;
  Placer& placer_;
  // Whether a request fits around these bookings. Kept for one second, so that a listing asks once for like jobs.
  std::map<std::tuple<std::shared_ptr<const Shape>, Megabytes, std::vector<const Booking*>>, bool> fits_;
  Instant asked_at_ = 0;
};

}  // namespace sluice::scheduler
