#include "steps/binding.h"

#include <algorithm>
#include <deque>
#include <map>
#include <set>

#include "base/text.h"
#include "model/distribution.h"
#include "steps/bind_options.h"

namespace sluice::steps {
namespace {

using Ids = std::vector<std::uint32_t>;

IndexSet set_of(Ids ids) {
  std::ranges::sort(ids);
  IndexSet set;
  for (const auto id : ids) {
    if (set.empty() || set.back() != id) set.push_back(id);
  }
  return set;
}

Ids ids_of(const IndexSet& set) {
  Ids ids;
  set.for_each([&](std::uint32_t id) { ids.push_back(id); });
  return ids;
}

// A place's CPUs, by their numbers in the node's configured shape.
class Cpus {
 public:
  Cpus(const wire::StepPlace& place, const CpuMap& map) : map_(map), ids_(ids_of(place.cpu_ids)) {}

  // The core, socket or NUMA domain that a CPU is in.
  std::uint32_t group(std::uint32_t id, BindType level) const {
    switch (level) {
      case BindType::Cores: return id / threads();
      case BindType::Sockets: return id / threads() / std::max(map_.cores_per_socket, 1U);
      case BindType::Domains: return id < map_.numa_nodes.size() ? map_.numa_nodes[id] : group(id, BindType::Sockets);
      default: return id;
    }
  }
  std::uint32_t threads() const { return std::max(map_.threads_per_core, 1U); }

  IndexSet groups(const Ids& ids, BindType level) const {
    Ids found;
    for (const auto id : ids) found.push_back(group(id, level));
    return set_of(std::move(found));
  }
  Ids within(const IndexSet& groups, BindType level) const {
    return select([&](std::uint32_t id) { return groups.contains(group(id, level)); });
  }
  // The first `threads` of each core.
  Ids thinned(std::uint32_t threads) const {
    std::map<std::uint32_t, std::uint32_t> seen;
    return select([&](std::uint32_t id) { return seen[group(id, BindType::Cores)]++ < threads; });
  }
  Ids from_os(const IndexSet& os_cpus) const {
    return select([&](std::uint32_t id) { return os_cpus.contains(map_.os_cpus[id]); });
  }
  IndexSet to_os(Ids ids) const {
    for (auto& id : ids) id = map_.os_cpus[id];
    return set_of(std::move(ids));
  }
  const Ids& all() const { return ids_; }

 private:
  template <class Wanted>
  Ids select(Wanted wanted) const {
    Ids found;
    std::ranges::copy_if(ids_, std::back_inserter(found), wanted);
    return found;
  }

  const CpuMap& map_;
  Ids ids_;
};

struct SiteBinding {
  BindType type = BindType::Default;
  BindType fallback = BindType::None;  // Autobind
  bool verbose = false;
};

SiteBinding read_site_binding(std::string_view parameters) {
  SiteBinding site;
  for (const auto word : split(parameters)) {
    const auto [key, value] = split_once(word, '=');
    const auto option = parse_cpu_bind(value.value_or(key));
    if (!option) continue;
    site.verbose |= option->verbose.value_or(false);
    if (option->type != BindType::Default) (value ? site.fallback : site.type) = option->type;
  }
  return site;
}

BindType default_type(const wire::PartSpec& part, const SiteBinding& site, const Cpus& cpus, std::size_t tasks) {
  const auto& asked = part.resources;
  if (part.sharing == wire::StepSharing::ExternalLauncher) return BindType::None;
  if (asked.threads_per_core != 0 || part.hint == "multithread") return BindType::Threads;
  if (asked.tasks_per_core != 0 || !part.hint.empty()) return BindType::Cores;
  if (asked.tasks_per_socket != 0) return BindType::Sockets;
  if (site.type != BindType::Default) return site.type;
  for (const auto level : {BindType::Threads, BindType::Cores, BindType::Sockets}) {
    if (cpus.groups(cpus.all(), level).size() == tasks * std::max(asked.cpus_per_task, 1U)) return level;
  }
  return part.exact || asked.cpus_per_task != 0 ? (tasks > 1 ? BindType::Threads : site.fallback) : site.fallback;
}

// Deals out `usable` as the second and third parts of -m say. It starts again when they run out.
std::vector<Ids> deal_cpus(const Cpus& cpus, Ids usable, std::size_t tasks, std::uint32_t width,
                           const Distribution& distribution) {
  const auto over_sockets = distribution.sockets == CpuSpread::Default ? CpuSpread::Cyclic : distribution.sockets;
  const auto over_cores = distribution.cores == CpuSpread::Default ? over_sockets : distribution.cores;
  if (over_cores != CpuSpread::Block) {
    const auto together = distribution.cores == CpuSpread::FullCyclic ? 1 : width;
    std::ranges::stable_sort(usable, {}, [&](std::uint32_t id) { return id % cpus.threads() / together; });
  }
  std::map<std::uint32_t, std::deque<std::uint32_t>> sockets;
  auto socket = sockets.end();
  std::vector<Ids> masks(tasks);
  for (auto& mask : masks) {
    while (mask.size() < std::min<std::size_t>(width, usable.size())) {
      if (sockets.empty()) {
        for (const auto id : usable) sockets[cpus.group(id, BindType::Sockets)].push_back(id);
      }
      if (socket == sockets.end()) socket = sockets.begin();
      mask.push_back(socket->second.front());
      socket->second.pop_front();
      if (socket->second.empty()) {
        socket = sockets.erase(socket);
      } else if (over_sockets == CpuSpread::FullCyclic || (over_sockets == CpuSpread::Cyclic && mask.size() == width)) {
        ++socket;
      }
    }
  }
  return masks;
}

std::vector<Ids> masks_by_level(const Cpus& cpus, BindType level, const Resources& asked, std::size_t tasks) {
  const auto width = std::max(asked.cpus_per_task, 1U);
  auto usable = cpus.thinned(asked.threads_per_core == 0 ? kUnlimited : asked.threads_per_core);
  if (auto cores = cpus.thinned(1); level != BindType::Threads && cores.size() >= tasks * width) {
    usable = std::move(cores);
  }
  // Padding a task to whole cores keeps the next one off its last core.
  const auto per_core = static_cast<std::uint32_t>(usable.size() / cpus.thinned(1).size());
  const auto padded = asked.tasks_per_core == 1 ? (width + per_core - 1) / per_core * per_core : width;
  auto masks = deal_cpus(cpus, std::move(usable), tasks, padded,
                         parse_distribution(asked.distribution).value_or(Distribution{}));
  for (auto& mask : masks) mask = cpus.within(cpus.groups(mask, level), level);
  return masks;
}

Result<std::vector<Ids>> cpu_masks(const Cpus& cpus, const BindOption& option, const Resources& asked,
                                   std::size_t tasks) {
  if (option.type >= BindType::Threads && option.type <= BindType::Domains) {
    return masks_by_level(cpus, option.type, asked, tasks);
  }
  const auto domains = ids_of(cpus.groups(cpus.all(), BindType::Domains));
  std::vector<Ids> masks;
  for (std::uint32_t task = 0; task < tasks; ++task) {
    auto& mask = masks.emplace_back(cpus.all());
    if (option.type == BindType::Rank) {
      mask = {cpus.all()[task % cpus.all().size()]};
    } else if (option.type == BindType::RankDomain) {
      mask = cpus.within(IndexSet::of(domains[task % domains.size()]), BindType::Domains);
    } else if (option.type == BindType::MapDomain || option.type == BindType::MaskDomain) {
      mask = cpus.within(option.entry_for(task), BindType::Domains);
    } else if (option.type != BindType::None) {
      mask = cpus.from_os(option.entry_for(task));
    }
    if (mask.empty()) {
      return fail(format("CPU binding outside of job step allocation, allocated CPUs are: {}",
                         format_mask(cpus.to_os(cpus.all()))));
    }
  }
  return masks;
}

void announce(std::span<TaskSetup> tasks, std::string_view what, const BindOption& option,
              std::span<const IndexSet> masks, std::string_view node) {
  const bool bound = option.type != BindType::None && option.type != BindType::Default;
  const bool verbose = option.verbose.value_or(false);
  std::vector<std::string> list;
  if (bound) std::ranges::transform(masks, std::back_inserter(list), format_mask);
  const auto prefix = format("SLURM_{}_BIND_", to_upper(what));
  const auto joined = join(list);
  for (std::size_t local = 0; local < tasks.size(); ++local) {
    auto& task = tasks[local];
    task.variables.push_back(format("{}VERBOSE={}", prefix, verbose ? "verbose" : "quiet"));
    task.variables.push_back(format("{}TYPE={}", prefix, bound ? format("mask_{}:", what) : "none"));
    task.variables.push_back(format("{}LIST={}", prefix, joined));
    if (option.preferred) task.variables.push_back(prefix + "PREFER=prefer");
    if (!verbose) continue;
    task.report += format("{}-bind={} - {}, task {:2} {:2}: mask {}{}\n", what, bound ? "MASK" : "NONE", node,
                          task.rank, local, to_lower(format_mask(masks[local])), bound ? " set" : "");
  }
}

Result<std::vector<IndexSet>> memory_masks(const Cpus& cpus, const BindOption& option, std::span<const Ids> cpu_masks,
                                           const CpuMap& map) {
  const auto existing = set_of(map.numa_nodes);
  const auto domains = ids_of(existing);
  std::vector<IndexSet> masks(cpu_masks.size());
  for (std::uint32_t task = 0; task < masks.size() && !domains.empty(); ++task) {
    if (option.type == BindType::Local) masks[task] = cpus.groups(cpu_masks[task], BindType::Domains);
    if (option.type == BindType::Rank) masks[task] = IndexSet::of(domains[task % domains.size()]);
    if (option.entries.empty()) continue;
    masks[task] = option.entry_for(task).intersection(existing);
    if (masks[task].empty()) {
      return fail(format("Memory binding outside of the node's NUMA domains, which are: {}", format_mask(existing)));
    }
  }
  return masks;
}

}  // namespace

Result<> bind_tasks(std::span<TaskSetup> tasks, const wire::PartSpec& part, const wire::StepPlace& place,
                    std::string_view site_default, const CpuMap& map) {
  auto cpu_option = parse_cpu_bind(part.cpu_bind);
  if (!cpu_option) return fail(cpu_option.error());
  const auto memory_option = parse_memory_bind(part.memory_bind);
  if (!memory_option) return fail(memory_option.error());
  const auto site = read_site_binding(site_default);
  cpu_option->verbose = cpu_option->verbose.value_or(site.verbose);
  if (place.cpu_ids.empty() || place.cpu_ids.back() >= map.os_cpus.size()) {
    if (*cpu_option->verbose || memory_option->verbose.value_or(false)) {
      tasks.front().report =
          format("{}: tasks are not bound, since its definition differs from its hardware\n", place.node);
    }
    return {};
  }

  const Cpus cpus(place, map);
  if (cpu_option->type == BindType::Default) cpu_option->type = default_type(part, site, cpus, tasks.size());
  const auto masks = cpu_masks(cpus, *cpu_option, part.resources, tasks.size());
  if (!masks) return fail(masks.error());
  const auto domains = memory_masks(cpus, *memory_option, *masks, map);
  if (!domains) return fail(domains.error());
  std::vector<IndexSet> os_masks;
  for (std::size_t local = 0; local < tasks.size(); ++local) {
    tasks[local].os_cpus = ids_of(os_masks.emplace_back(cpus.to_os((*masks)[local])));
    tasks[local].memory = {memory_option->preferred, ids_of((*domains)[local])};
  }
  announce(tasks, "cpu", *cpu_option, os_masks, place.node);
  if (!part.memory_bind.empty()) announce(tasks, "mem", *memory_option, *domains, place.node);
  return {};
}

}  // namespace sluice::steps
