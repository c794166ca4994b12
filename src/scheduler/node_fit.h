// The arithmetic of one node: how many of a job's tasks fit in some room, and which CPUs they take.
#pragma once

#include <cstdint>
#include <span>

#include "scheduler/ledger.h"
#include "scheduler/shape.h"

namespace sluice::scheduler {

template <class T>
constexpr T divide_up(T amount, T unit) {
  return amount / unit + (amount % unit != 0 ? 1 : 0);
}

class NodeFit {
 public:
  NodeFit(const NodeRule& rule, const NodeType& type, Megabytes memory);

  // 0 if the job cannot use the room at all.
  std::uint32_t most_tasks(const Room& room) const;
  // `tasks` must not exceed most_tasks(). The memory is what the job may use, whether or not the cluster counts it.
  // It has a CPU of each of `near` if it can, and takes others only after theirs.
  Portion carve(const Room& room, std::uint32_t tasks, std::span<const CpuMask> near = {}) const;
  // The CPUs of a carved portion that the job may run on.
  const CpuMask& given(const Portion& portion) const { return rule_.whole_node ? whole_node_ : portion.cpus; }
  // How many tasks a carved portion can run.
  std::uint32_t capacity(const Portion& portion) const;

  // The least that the job takes of a node.
  std::uint32_t least_cpus() const;
  Megabytes least_memory() const;

 private:
  std::uint64_t units_for(std::uint32_t tasks) const;
  std::uint32_t tasks_in(std::uint32_t units) const;
  Megabytes memory_for(std::uint32_t units) const;
  std::uint32_t free_units(const CpuMask& free, std::uint32_t first_cpu, std::uint32_t cpus) const;
  std::uint32_t affordable_units(const Room& room) const;
  std::uint32_t socket_tasks(const CpuMask& free, std::uint32_t socket) const;
  CpuMask pick_cpus(const CpuMask& free, std::uint32_t tasks, std::span<const CpuMask> near = {}) const;

  const NodeRule& rule_;
  const NodeType& type_;
  Megabytes memory_;
  // A unit is what the job is given whole: a CPU, a core or a socket.
  std::uint32_t unit_cpus_ = 1;
  std::uint32_t usable_cpus_ = 1;  // Of a unit, given --threads-per-core.
  // A unit supplies so much, and a task costs so much.
  std::uint64_t unit_supply_ = 1;
  std::uint64_t task_cost_ = 1;
  bool counts_by_socket_ = false;
  CpuMask whole_node_;  // What a job that has the node to itself runs on.
};

}  // namespace sluice::scheduler
