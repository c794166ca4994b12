#include "scheduler/node_type.h"

#include <algorithm>

namespace sluice::scheduler {
namespace {

std::uint32_t threads_per_cpu(const NodeType& type) { return std::max(type.threads() / type.cpus, 1U); }

}  // namespace

NodeType::NodeType(const ClusterConfig& config, const NodeConfig& node, Consumable finest)
    : CpuLayout{std::max(node.sockets, 1U), std::max(node.cores_per_socket, 1U), std::max(node.threads_per_core, 1U)},
      cpus(std::max(node.cpus, 1U)),
      tmp_disk(node.tmp_disk),
      gres(config.gres_layouts[node.gres_layout]),
      whole{CpuMask::first(cpus),
            node.memory == 0 ? kUnknownMemory : node.memory - std::min(node.memory, node.specialized_memory)} {
  whole.cpus.remove(mask_of(node.specialized_cpus, finest == Consumable::Cpu ? 1 : cpus_per_core()));
  usable_cpus = whole.cpus.count();
  for (std::uint32_t slot = 0; slot < gres.size(); ++slot) {
    whole.gres.push_back(gres[slot].count);
    gpus += gres[slot].name == kGpu ? 1 : 0;
    const auto gpu = std::ranges::find(gres.first(gpus), gres[slot].device, &Gres::device) - gres.begin();
    gpu_of.push_back(is_gpu_share(gres[slot].name) && gpu < gpus ? gpu : slot);
  }
  locate_gres(node.restricted_cores_per_gpu);
  finest_grain = grain(finest);
}

void NodeType::locate_gres(std::uint32_t restricted_cores) {
  std::vector<const IndexSet*> known;
  if (std::ranges::all_of(gres, [](const Gres& each) { return each.near.empty(); }) && restricted_cores == 0) return;
  for (const auto& each : gres) {
    const auto same = std::ranges::find_if(known, [&](const IndexSet* near) { return *near == each.near; });
    locality_of.push_back(same - known.begin());
    if (same != known.end()) continue;
    known.push_back(&each.near);
    localities.push_back(each.near.empty() ? CpuMask::first(cpus) : mask_of(each.near, 1));
  }
  if (restricted_cores > 0) restricted_to.resize(gres.size());
  for (std::uint32_t gpu = 0; gpu < gpus && restricted_cores > 0; ++gpu) {
    auto missing = restricted_cores;
    for (std::uint32_t cpu = 0; cpu < cpus && missing > 0; cpu += cpus_per_core()) {
      if (!localities[locality_of[gpu]].has(cpu) || !whole.cpus.has(cpu) || restricted.has(cpu)) continue;
      restricted_to[gpu].add(cpu, cpus_per_core());
      --missing;
    }
    restricted.add(restricted_to[gpu]);
  }
}

std::uint32_t NodeType::grain(Consumable consumable) const {
  if (consumable == Consumable::Cpu) return 1;
  // A socket with cores that are kept from jobs could never be given whole.
  const bool whole_sockets = usable_cpus == cpus && restricted_to.empty();
  return consumable == Consumable::Socket && whole_sockets ? cpus_per_socket() : cpus_per_core();
}

IndexSet NodeType::thread_ids(const CpuMask& mask) const {
  IndexSet ids;
  const auto width = threads_per_cpu(*this);
  mask.for_each([&](std::uint32_t cpu) {
    for (std::uint32_t thread = 0; thread < width; ++thread) ids.push_back(cpu * width + thread);
  });
  return ids;
}

CpuMask NodeType::mask_of(const IndexSet& thread_ids, std::uint32_t unit) const {
  CpuMask mask;
  const auto width = threads_per_cpu(*this);
  const auto add = [&](std::uint32_t first_thread, std::uint32_t last_thread) {
    const auto first = first_thread / width;
    const auto last = std::min(last_thread / width, cpus - 1);
    if (first <= last) mask.add(first - first % unit, (last / unit - first / unit + 1) * unit);
  };
  for (const auto& run : thread_ids.runs) {
    if (run.step == 1) {
      add(run.first, run.last);
    } else {
      IndexSet{{run}}.for_each([&](std::uint32_t thread) { add(thread, thread); });
    }
  }
  return mask;
}

std::vector<Gres> NodeType::gres_of(std::span<const std::uint64_t> amounts) const {
  std::vector<Gres> held;
  for (std::size_t slot = 0; slot < amounts.size(); ++slot) {
    if (amounts[slot] == 0) continue;
    held.push_back(gres[slot]);
    held.back().count = amounts[slot];
    held.back().links = {};
  }
  return held;
}

std::vector<std::uint64_t> NodeType::amounts_of(std::span<const Gres> held) const {
  std::vector<std::uint64_t> amounts(held.empty() ? 0 : gres.size());
  for (const auto& each : held) {
    const auto slot = std::ranges::find_if(gres, [&](const Gres& has) { return has.is_same_as(each); });
    if (slot != gres.end()) amounts[slot - gres.begin()] += each.count;
  }
  return amounts;
}

void NodeType::leave_gres(std::span<std::uint64_t> amounts) const {
  std::vector<bool> closed(amounts.size());
  for (std::size_t slot = gpus; slot < amounts.size(); ++slot) {
    const auto gpu = gpu_of[slot];
    if (gpu == slot) continue;
    if (amounts[gpu] > 0) closed[slot] = true;
    if (amounts[slot] == 0) continue;
    closed[gpu] = true;
    for (std::size_t other = gpus; other < amounts.size(); ++other) {
      const bool rival = gres[other].name == gres[slot].name ? gres[slot].one_device_at_a_time : gpu_of[other] == gpu;
      if (other != slot && rival) closed[other] = true;
    }
  }
  for (std::size_t slot = 0; slot < amounts.size(); ++slot) {
    const auto used = gres[slot].never_used_up ? 0 : std::min(amounts[slot], gres[slot].count);
    amounts[slot] = closed[slot] ? 0 : gres[slot].count - used;
  }
}

}  // namespace sluice::scheduler
