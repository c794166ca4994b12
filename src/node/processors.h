#pragma once

#include <compare>
#include <cstdint>
#include <vector>

#include "base/error.h"
#include "model/host_devices.h"

namespace sluice::node {

constexpr std::uint32_t kMaxCpus = 8192;

struct Processor {
  std::uint32_t socket = 0;
  std::uint32_t core = 0;    // Unique on the host.
  std::uint32_t number = 0;  // The kernel's.
  std::uint32_t numa_node = 0;
  // Like the socket, these two are unique on the host, and ascend.
  std::uint32_t cache = 0;   // Of level 3.
  std::uint32_t domain = 0;  // What its NUMA node is attached to.
  bool efficient = false;
  auto operator<=>(const Processor&) const = default;
};

// The hardware threads that this process may use, in the order (socket * cores + core) * threads + thread. hwloc is
// loaded by a short-lived child, so that a daemon does not carry it; call this before there are other threads.
Result<std::vector<Processor>> find_processors();
// Those that count in `view`, with its sockets.
std::vector<Processor> seen_in(CpuView view, std::vector<Processor> all);

}  // namespace sluice::node
