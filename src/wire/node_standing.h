#pragma once

#include <cstdint>
#include <string>

#include "model/node.h"

namespace sluice::wire {

// The little of a NodeView that its state's name follows from.
struct NodeStanding {
  std::string name;
  std::string reason;
  bool down = false;
  bool drain = false;
  bool fail = false;
  bool future = false;
  bool registered = false;
  bool responding = false;
  bool completing = false;
  bool invalid_registration = false;
  bool reserved = false;
  bool maintenance = false;
  std::uint32_t effective_cpus = 0;
  std::uint32_t allocated_cpus = 0;
  bool reboot_requested = false;
  bool reboot_issued = false;
  PowerStage power = PowerStage::On;
  PowerDown wants_down = PowerDown::No;
  bool wants_up = false;
  bool cloud = false;
};

}  // namespace sluice::wire
