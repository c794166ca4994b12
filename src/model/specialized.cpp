#include "model/specialized.h"

namespace sluice {

IndexSet last_threads(const CpuLayout& layout, std::uint64_t count) {
  const auto [sockets, cores, threads] = layout;
  IndexSet ids;
  for (std::uint32_t id = 0; id < sockets * cores * threads; ++id) {
    const auto core = id / threads;
    const auto turn = (cores - 1 - core % cores) * sockets + (sockets - 1 - core / cores);
    if (turn * threads + (threads - 1 - id % threads) < count) ids.push_back(id);
  }
  return ids;
}

std::uint32_t effective_cpus(const NodeConfig& node) {
  const auto threads = node.sockets * node.cores_per_socket * node.threads_per_core;
  return node.cpus - node.specialized_cpus.size() / (node.cpus < threads ? node.threads_per_core : 1);
}

}  // namespace sluice
