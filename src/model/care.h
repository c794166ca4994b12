// What keeps a node from work and what is being done about it. All of it is stored, so its timers outlast a restart.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/ids.h"

namespace sluice {

// One drain. A node is drained while it has any, and has at most one for each owner.
struct NodeHold {
  std::string owner;  // Who alone lifts it, but for administrators: "admin", "prolog", "check:gpu-health".
  std::string cause;  // Picks the cure.
  std::string reason;
  std::string user;
  UserId uid = 0;
  Instant since = 0;
  std::string machine;  // That had the fault. Empty if the hold is for whatever machine has the node's name.
};

struct NodeCare {
  std::vector<NodeHold> holds;  // Oldest first.
};

}  // namespace sluice
