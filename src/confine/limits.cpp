#include "confine/limits.h"

#include <sys/stat.h>
#include <sys/sysmacros.h>

#include <algorithm>
#include <iterator>
#include <set>

#include "base/file.h"
#include "base/text.h"
#include "confine/cgroup.h"

namespace sluice::confine {
namespace {

using Settings = std::vector<GroupSetting>;

std::uint64_t percent_of(Megabytes size, double percent) {
  constexpr double kMostBytes = 0x1p62;
  return static_cast<std::uint64_t>(std::min(static_cast<double>(size) * 0x1p20 * percent / 100, kMostBytes));
}

Settings memory_settings(const NodeConfinement& node, Megabytes allocated) {
  const CgroupSettings& site = node.cgroups;
  if (!site.memory && !site.swap) return {};
  const auto [soft, hard, with_swap] = memory_limits(site, allocated, node.memory);
  const bool unified = node.roots.version == CgroupVersion::Two;
  Settings settings{{unified ? "memory.max" : "memory.limit_in_bytes", std::to_string(hard)}};
  if (soft < hard) settings.push_back({unified ? "memory.high" : "memory.soft_limit_in_bytes", std::to_string(soft)});
  if (!site.swap) return settings;
  if (unified) {
    settings.push_back({"memory.swap.max", std::to_string(with_swap - hard), true});
  } else {
    settings.push_back({"memory.memsw.limit_in_bytes", std::to_string(with_swap), true});
    if (site.swappiness) settings.push_back({"memory.swappiness", std::to_string(*site.swappiness)});
  }
  return settings;
}

Settings core_settings(std::span<const std::uint32_t> os_cpus, const IndexSet& ids) {
  std::string list = cpu_list(os_cpus, ids);
  if (list.empty()) return {};
  return {{"cpuset.cpus", std::move(list)}};
}

void add_devices(std::set<Device>& devices, std::span<const std::string> files) {
  for (const std::string& file : files) {
    struct stat status{};
    if (::stat(file.c_str(), &status) == 0 && (S_ISCHR(status.st_mode) || S_ISBLK(status.st_mode)))
      devices.insert({S_ISBLK(status.st_mode), major(status.st_rdev), minor(status.st_rdev)});
  }
}

// Several resources may name one device, and then the holder of any has it.
std::vector<Device> denied_devices(const NodeConfinement& node, std::span<const Gres> held) {
  std::set<Device> all;
  std::set<Device> own;
  add_devices(all, node.device_files);
  for (const Gres& gres : held) add_devices(own, gres.files);
  std::vector<Device> denied;
  std::ranges::set_difference(all, own, std::back_inserter(denied));
  return denied;
}

}  // namespace

std::string cpu_list(std::span<const std::uint32_t> os_cpus, const IndexSet& ids) {
  std::vector<std::string> numbers;
  ids.for_each([&](std::uint32_t id) {
    if (id < os_cpus.size()) numbers.push_back(std::to_string(os_cpus[id]));
  });
  return join(numbers);
}

MemoryLimits memory_limits(const CgroupSettings& settings, Megabytes allocated, Megabytes of_node) {
  const double allowed = settings.memory ? settings.allowed_memory_percent : 100;
  const auto bounded = [&](double percent, double most_percent) {
    const auto most = percent_of(of_node, most_percent);
    return std::max(allocated == 0 ? most : std::min(percent_of(allocated, percent), most),
                    percent_of(settings.min_memory, 100));
  };
  const auto memory = bounded(allowed, settings.max_memory_percent);
  const auto with_swap = std::max(memory, bounded(allowed + settings.allowed_swap_percent, settings.max_swap_percent));
  const auto hard = settings.memory ? memory : with_swap;
  return {std::min(bounded(100, settings.max_memory_percent), hard), hard, with_swap};
}

std::vector<GroupPlan> plan_groups(const NodeConfinement& node, std::span<const std::uint32_t> os_cpus,
                                   const Holding& held, const Holding* within) {
  const bool for_job = within == nullptr;
  Settings memory;
  Settings cores;
  std::vector<Device> denied;
  if (for_job || (held.memory != 0 && held.memory != within->memory)) memory = memory_settings(node, held.memory);
  if (node.cgroups.cores && (for_job || held.cpu_ids != within->cpu_ids)) cores = core_settings(os_cpus, held.cpu_ids);
  if (node.cgroups.devices && (for_job || (held.gres != within->gres && !node.namespaces.devices_by_job)))
    denied = denied_devices(node, held.gres);

  const CgroupRoots& roots = node.roots;
  std::vector<GroupPlan> plans{{roots.tracking, std::move(memory)}};
  if (roots.version == CgroupVersion::Two) {
    std::ranges::move(cores, std::back_inserter(plans.front().settings));
    plans.front().denied = std::move(denied);
    return plans;
  }
  if (!cores.empty()) plans.push_back({roots.cores, std::move(cores)});
  if (!denied.empty()) plans.push_back({roots.devices});
  for (const Device& device : denied) {
    plans.back().settings.push_back(
        {"devices.deny", format("{} {}:{} rwm", device.is_block ? 'b' : 'c', device.major, device.minor)});
  }
  return plans;
}

Result<> apply_plan(const GroupPlan& plan, const std::string& group) {
  for (const GroupSetting& setting : plan.settings) {
    auto written = write_setting(group, setting.file, setting.value);
    if (!written && (!setting.optional || exists(resolve_path(group, setting.file)))) return written;
  }
  return plan.denied.empty() ? Result<>() : deny_devices(group, plan.denied);
}

}  // namespace sluice::confine
