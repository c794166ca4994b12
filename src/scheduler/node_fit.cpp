#include "scheduler/node_fit.h"

#include <algorithm>

namespace sluice::scheduler {

NodeFit::NodeFit(const NodeRule& rule, const NodeType& type, Megabytes memory)
    : rule_(rule), type_(type), memory_(memory), task_cost_(rule.cpus_per_task) {
  const bool minds_cores = rule.threads_per_core > 0 || rule.tasks_per_core > 0;
  const auto core_cpus = rule.consumable == Consumable::Cpu && !minds_cores ? 1 : type.cpus_per_core();
  const auto core_usable = rule.threads_per_core > 0 ? std::min(rule.threads_per_core, core_cpus) : core_cpus;
  auto core_supply = core_usable;
  if (rule.tasks_per_core > 0 && rule.cpus_per_task <= core_usable) {
    core_supply = std::min(rule.tasks_per_core, core_usable / rule.cpus_per_task);
    task_cost_ = 1;
  } else if (rule.tasks_per_core == 1) {
    core_supply = 1;
    task_cost_ = divide_up(rule.cpus_per_task, core_usable);
  }
  unit_cpus_ = rule.whole_node ? core_cpus : std::max(core_cpus, type.grain(rule.consumable));
  usable_cpus_ = core_usable * (unit_cpus_ / core_cpus);
  unit_supply_ = std::uint64_t{core_supply} * (unit_cpus_ / core_cpus);
  // A task larger than a socket straddles sockets, and is bound only by their number.
  counts_by_socket_ = rule.tasks_per_socket > 0 && !rule.overcommit &&
                      task_cost_ <= unit_supply_ * (type.cpus_per_socket() / unit_cpus_);
  if (rule.specialized_cores || rule.specialized_threads) {
    const auto threads = rule.specialized_threads.value_or(0) +
                         std::uint64_t{rule.specialized_cores.value_or(0)} * type.threads_per_core;
    whole_node_ = CpuMask::first(type.cpus);
    whole_node_.remove(type.mask_of(last_threads(type, threads), unit_cpus_));
  } else if (rule.whole_node) {
    whole_node_ = type.whole.cpus;
  }
}

std::uint64_t NodeFit::units_for(std::uint32_t tasks) const {
  const auto needed = std::max<std::uint64_t>(divide_up((rule_.overcommit ? 1 : tasks) * task_cost_, unit_supply_),
                                              divide_up(rule_.min_cpus, usable_cpus_));
  return rule_.whole_node ? std::max<std::uint64_t>(needed, whole_node_.count() / unit_cpus_) : needed;
}

std::uint32_t NodeFit::tasks_in(std::uint32_t units) const { return units * unit_supply_ / task_cost_; }

std::uint32_t NodeFit::least_cpus() const {
  if (rule_.whole_node) return type_.usable_cpus;
  return std::min<std::uint64_t>(units_for(rule_.least_tasks) * unit_cpus_, type_.usable_cpus);
}

Megabytes NodeFit::least_memory() const {
  return memory_for(std::min<std::uint64_t>(units_for(rule_.least_tasks), type_.cpus));
}

Megabytes NodeFit::memory_for(std::uint32_t units) const {
  switch (rule_.memory_basis) {
    case MemoryBasis::None: return 0;
    case MemoryBasis::PerNode:
    case MemoryBasis::PerGpu: return memory_;
    case MemoryBasis::WholeNode: return type_.whole.memory == kUnknownMemory ? 0 : type_.whole.memory;
    case MemoryBasis::PerCpu: break;
  }
  Megabytes total = 0;
  return __builtin_mul_overflow(memory_, std::uint64_t{units} * usable_cpus_, &total) ? ~Megabytes{0} : total;
}

std::uint32_t NodeFit::free_units(const CpuMask& free, std::uint32_t first_cpu, std::uint32_t cpus) const {
  // Others hold whole grains, so a unit of that size is either free or taken.
  if (cpus == type_.cpus && unit_cpus_ <= type_.finest_grain) return free.count() / unit_cpus_;
  std::uint32_t units = 0;
  for (auto cpu = first_cpu; cpu < first_cpu + cpus; cpu += unit_cpus_) units += free.has_all(cpu, unit_cpus_) ? 1 : 0;
  return units;
}

std::uint32_t NodeFit::affordable_units(const Room& room) const {
  if (rule_.whole_node && room.free.cpus.count() < type_.usable_cpus) return 0;
  const auto free = rule_.whole_node ? whole_node_.count() / unit_cpus_ : free_units(room.free.cpus, 0, type_.cpus);
  const auto units = std::min(free, room.cpu_allowance / unit_cpus_);
  if (rule_.memory_basis != MemoryBasis::PerCpu || memory_ == 0) return memory_for(0) <= room.free.memory ? units : 0;
  return std::min<Megabytes>(units, room.free.memory / memory_ / usable_cpus_);
}

std::uint32_t NodeFit::socket_tasks(const CpuMask& free, std::uint32_t socket) const {
  const auto width = type_.cpus_per_socket();
  return std::min(rule_.tasks_per_socket, tasks_in(free_units(free, socket * width, width)));
}

std::uint32_t NodeFit::most_tasks(const Room& room) const {
  const auto units = affordable_units(room);
  if (units < units_for(rule_.least_tasks)) return 0;
  std::uint64_t tasks = rule_.overcommit ? rule_.most_tasks : std::min(rule_.most_tasks, tasks_in(units));
  if (counts_by_socket_) {
    std::uint64_t by_socket = 0;
    for (std::uint32_t socket = 0; socket < type_.cpus / type_.cpus_per_socket(); ++socket) {
      by_socket += socket_tasks(given(room.free), socket);
    }
    // Each socket's share is rounded up to units on its own.
    for (tasks = std::min(tasks, by_socket); tasks > 0 && !rule_.whole_node; --tasks) {
      if (pick_cpus(room.free.cpus, tasks).count() <= units * unit_cpus_) break;
    }
  } else if (rule_.tasks_per_socket > 0) {
    tasks = std::min(tasks, std::uint64_t{rule_.tasks_per_socket} * type_.sockets);
  }
  return tasks >= rule_.least_tasks ? tasks : 0;
}

CpuMask NodeFit::pick_cpus(const CpuMask& free, std::uint32_t tasks, std::span<const CpuMask> near) const {
  const auto width = type_.cpus_per_socket();
  const auto wanted = units_for(tasks);
  if (!counts_by_socket_ && unit_cpus_ <= type_.finest_grain && wanted * unit_cpus_ == free.count()) return free;
  CpuMask picked;
  std::uint64_t units = 0;
  // Returns where it stopped.
  const auto take = [&](const CpuMask& from, std::uint32_t cpu, std::uint32_t end, std::uint64_t count) {
    for (const auto enough = units + count; cpu < end && units < enough; cpu += unit_cpus_) {
      if (picked.has(cpu) || !from.has(cpu) || !free.has_all(cpu, unit_cpus_)) continue;
      picked.add(cpu, unit_cpus_);
      ++units;
    }
    return cpu;
  };
  for (std::uint32_t first = 0, left = tasks; counts_by_socket_ && first < type_.cpus; first += width) {
    const auto here = std::min(left, socket_tasks(free, first / width));
    take(free, first, first + width, divide_up(here * task_cost_, unit_supply_));
    left -= here;
  }
  const bool one_by_one = type_.sockets > 1 && !rule_.fill_sockets_in_turn && tasks > 1;
  const auto deal = [&](const CpuMask& from, std::uint64_t turn) {
    absl::InlinedVector<std::uint32_t, 8> next;
    for (std::uint32_t first = 0; first < type_.cpus; first += width) next.push_back(first);
    for (bool found = true; found && units < wanted;) {
      const auto before = units;
      for (std::uint32_t socket = 0; socket < next.size() && units < wanted; ++socket) {
        next[socket] = take(from, next[socket], (socket + 1) * width, std::min(turn, wanted - units));
      }
      found = units > before;
    }
  };
  CpuMask all_near;
  for (const auto& mask : near) {
    if (units < wanted && !mask.overlaps(picked)) take(mask, 0, type_.cpus, 1);
    all_near.add(mask);
  }
  const auto turn = one_by_one ? divide_up(task_cost_, unit_supply_) : wanted;
  if (!near.empty()) deal(all_near, near.size() > 1 ? 1 : turn);
  deal(free, turn);
  return picked;
}

Portion NodeFit::carve(const Room& room, std::uint32_t tasks, std::span<const CpuMask> near) const {
  Portion portion{rule_.whole_node ? type_.whole.cpus : pick_cpus(room.free.cpus, tasks, near)};
  portion.memory = memory_for(given(portion).count() / unit_cpus_);
  return portion;
}

std::uint32_t NodeFit::capacity(const Portion& portion) const {
  return most_tasks({{portion.cpus, type_.whole.memory}});
}

}  // namespace sluice::scheduler
