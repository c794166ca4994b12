#pragma once

#include <compare>
#include <cstdint>
#include <vector>

#include "base/error.h"

namespace sluice::node {

struct Processor {
  std::uint32_t socket = 0;
  std::uint32_t core = 0;    // Unique on the host.
  std::uint32_t number = 0;  // The kernel's.
  std::uint32_t numa_node = 0;
  auto operator<=>(const Processor&) const = default;
};

// Every hardware thread that hwloc finds, in its order. The library is loaded by a short-lived child, so that a daemon
// does not carry it; call this before there are other threads.
Result<std::vector<Processor>> find_processors();

}  // namespace sluice::node
