#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/index_set.h"
#include "model/cluster.h"
#include "model/specialized.h"
#include "scheduler/cpu_mask.h"

namespace sluice::scheduler {

constexpr Megabytes kUnknownMemory = Megabytes{1} << 60;

// Of one node.
struct Portion {
  CpuMask cpus;
  Megabytes memory = 0;
  std::vector<std::uint64_t> gres;  // As NodeType::gres, or empty for none.
};

// Hardware. Its CPUs are numbered from 0, core after core and socket after socket.
struct NodeType : CpuLayout {
  // No job holds a part of a `finest`.
  NodeType(const ClusterConfig& config, const NodeConfig& node, Consumable finest);

  std::uint32_t cpus = 0;
  Megabytes tmp_disk = 0;
  std::span<const Gres> gres;
  Portion whole;  // What jobs may have. Its memory is kUnknownMemory until the node reports.
  std::uint32_t usable_cpus = 0;
  std::uint32_t finest_grain = 1;
  std::uint32_t gpus = 0;  // The first so many of `gres`.

  // These three are by index into `gres`.
  std::vector<std::uint32_t> gpu_of;       // For a share, its GPU; else itself.
  std::vector<std::uint32_t> locality_of;  // Into `localities`.
  std::vector<CpuMask> restricted_to;      // RestrictedCoresPerGPU. Empty without it.
  std::vector<CpuMask> localities;         // The different sets of nearby CPUs. Empty if nothing has any.
  CpuMask restricted;                      // All of restricted_to.

  std::uint32_t threads() const { return sockets * cores_per_socket * threads_per_core; }
  std::uint32_t cpus_per_core() const { return cpus == threads() ? threads_per_core : 1; }
  std::uint32_t cpus_per_socket() const { return cpus % sockets == 0 ? cpus / sockets : cpus; }
  // The CPUs that are allocated together.
  std::uint32_t grain(Consumable consumable) const;

  // To and from NodeShare::cpu_ids, which counts threads even where a CPU is a core. The mask has whole `unit`s.
  IndexSet thread_ids(const CpuMask& mask) const;
  CpuMask mask_of(const IndexSet& thread_ids, std::uint32_t unit) const;
  // To and from NodeShare::gres.
  std::vector<Gres> gres_of(std::span<const std::uint64_t> amounts) const;
  std::vector<std::uint64_t> amounts_of(std::span<const Gres> held) const;
  // Turns the amounts in use into those left. A GPU is either shared or given whole.
  void leave_gres(std::span<std::uint64_t> amounts) const;

 private:
  void locate_gres(std::uint32_t restricted_cores);
};

}  // namespace sluice::scheduler
