#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/reservation.h"

namespace sluice::core {

// A reservation, with what is derived and worked out again after a restart.
struct Reserved {
  Reservation record;
  std::vector<NodeIndex> nodes;
  bool active = false;     // As the scheduler and its jobs were last told.
  Instant idle_since = 0;  // While it is active and has no jobs.
};

struct ReservationTable {
  std::map<std::string, Reserved, std::less<>> all;
  std::uint64_t made = 0;
  Instant wake_time = kForever;
  // For each node, the active reservation that has it whole; one for maintenance before others. Empty without any.
  std::vector<const Reservation*> by_node;

  Reserved* find(std::string_view name) {
    const auto found = all.find(name);
    return found == all.end() ? nullptr : &found->second;
  }
};

}  // namespace sluice::core
