// From what a job or step holds on a node to the settings of its cgroups.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "model/confinement.h"

namespace sluice::confine {

struct Holding {
  IndexSet cpu_ids;
  Megabytes memory = 0;  // 0: none was allocated.
  std::vector<Gres> gres;
};

struct MemoryLimits {
  std::uint64_t soft_bytes = 0;
  std::uint64_t hard_bytes = 0;
  std::uint64_t with_swap_bytes = 0;
};
MemoryLimits memory_limits(const CgroupSettings& settings, Megabytes allocated, Megabytes of_node);

struct Device {
  bool is_block = false;
  std::uint32_t major = 0;
  std::uint32_t minor = 0;
  auto operator<=>(const Device&) const = default;
};

struct GroupSetting {
  std::string file;
  std::string value;
  bool optional = false;  // Not every kernel has the file.
  bool operator==(const GroupSetting&) const = default;
};

// One group to make. The first of a list tracks the processes.
struct GroupPlan {
  std::string root;
  std::vector<GroupSetting> settings;
  std::vector<Device> denied;  // On version 2.
  bool operator==(const GroupPlan&) const = default;
};

// `os_cpus` is as in wire::NodeContext.
std::string cpu_list(std::span<const std::uint32_t> os_cpus, const IndexSet& ids);
// A step gets only those limits that its job, `within`, does not set already.
std::vector<GroupPlan> plan_groups(const NodeConfinement& node, std::span<const std::uint32_t> os_cpus,
                                   const Holding& held, const Holding* within = nullptr);
Result<> apply_plan(const GroupPlan& plan, const std::string& group);

// Version 2 has no files for this, but takes an eBPF program.
Result<> deny_devices(const std::string& group, std::span<const Device> denied);

}  // namespace sluice::confine
