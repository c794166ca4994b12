// The contents of the messages about holds, checks, reboots and cures.
#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "model/care.h"
#include "model/orders.h"

namespace sluice {

// The controller has committed the report with this serial.
struct CareNoted {
  std::uint64_t serial = 0;
};

struct CareInstruction {
  std::variant<CareNoted> what;
};

struct HoldAsked {
  std::string owner;
  std::string cause;
  std::string reason;
};

struct CareNews {
  std::variant<HoldAsked> what;
};

namespace wire {

struct NodeChecks {};
struct CareVerb {};
struct HealthQuery {};
struct HealthListing {};

}  // namespace wire
}  // namespace sluice
