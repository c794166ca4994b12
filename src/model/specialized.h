// CPUs that are kept from jobs for the system's own work.
#pragma once

#include <cstdint>

#include "base/index_set.h"
#include "model/cluster.h"

namespace sluice {

struct CpuLayout {
  std::uint32_t sockets = 1;
  std::uint32_t cores_per_socket = 1;
  std::uint32_t threads_per_core = 1;
};

// So many threads, numbered as in NodeShare::cpu_ids: those of each socket's last core in turn, from the last socket.
IndexSet last_threads(const CpuLayout& layout, std::uint64_t count);

// The CPUs that are left for jobs.
std::uint32_t effective_cpus(const NodeConfig& node);

}  // namespace sluice
