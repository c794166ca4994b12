#include "steps/node_room.h"

#include <algorithm>
#include <utility>

namespace sluice::steps {
namespace {

std::uint32_t saturated(std::uint64_t count) { return std::min<std::uint64_t>(count, kUnlimited); }

}  // namespace

NodeRoom::NodeRoom(const JobNode& node, const Needs& needs)
    : share_(node.share), needs_(needs), free_memory_(node.share->memory) {
  // The job's own variable says how much there is, not how much this step wants.
  if (needs_.memory_inherited && needs_.memory_per_node >= share_->memory) needs_.memory_per_node = 0;
  find_units(node);
  if (needs_.gres) gres_.emplace(share_->gres, *needs_.gres);
  for (const auto& [step, place] : node.holdings) {
    if (gres_ && place.holds_gres && !needs_.overlap) gres_->mark_held(place.gres);
    if (place.holds_memory && !needs_.overlap) free_memory_ -= std::min(free_memory_, place.memory);
    if (!place.holds_cpus) continue;
    place.cpu_ids.for_each([&](std::uint32_t id) {
      const auto after = std::ranges::upper_bound(units_, id, {}, [&](const Unit& unit) { return ids_[unit.first]; });
      if (after != units_.begin()) std::prev(after)->held = true;
    });
  }
  const auto held = std::ranges::stable_partition(units_, [](const Unit& unit) { return !unit.held; });
  if (!needs_.overlap && !held.empty()) units_.erase(needs_.exact ? held.begin() : units_.begin(), units_.end());
  for (const auto& unit : units_) usable_cpus_ += unit.usable;
}

void NodeRoom::find_units(const JobNode& node) {
  share_->cpu_ids.for_each([&](std::uint32_t id) { ids_.push_back(id); });
  const auto threads = std::max(node.facts->threads_per_core, 1U);
  const bool cpus_are_cores = ids_.size() > share_->cpus;
  const bool by_core =
      needs_.whole_cores || cpus_are_cores || needs_.tasks_per_core != 0 || needs_.threads_per_core != 0;
  for (std::size_t at = 0; at < ids_.size(); ++at) {
    if (at == 0 || !by_core || ids_[at] / threads != ids_[at - 1] / threads) units_.push_back({.first = at});
    ++units_.back().ids;
  }
  std::uint64_t widest = 1;
  for (auto& unit : units_) {
    unit.cpus = cpus_are_cores ? 1 : unit.ids;
    unit.usable = needs_.threads_per_core == 0 ? unit.cpus : std::min(unit.cpus, needs_.threads_per_core);
    if (needs_.tasks_per_core != 0) {
      unit.usable = std::min(unit.usable, saturated(std::uint64_t{needs_.tasks_per_core} * needs_.cpus_per_task));
    }
    widest = std::max<std::uint64_t>(widest, unit.usable);
  }
  task_width_ = needs_.cpus_per_task;
  if (needs_.tasks_per_core == 1) task_width_ = (task_width_ + widest - 1) / widest * widest;
}

std::uint32_t NodeRoom::tasks_by_memory() const {
  if (share_->memory == 0) return kUnlimited;  // Memory is not shared out on this cluster.
  if (needs_.memory_per_node > free_memory_) return 0;
  if (needs_.memory_per_cpu == 0) return kUnlimited;
  const auto cpus = free_memory_ / needs_.memory_per_cpu;
  return cpus >= usable_cpus_ ? kUnlimited : saturated(cpus / needs_.cpus_per_task);
}

// As many as there are CPUs and memory for.
std::uint64_t NodeRoom::affordable_gpus() const {
  const auto [cpus, memory] = std::pair(needs_.gres->cpus_per_gpu, needs_.gres->memory_per_gpu);
  return std::min(cpus == 0 ? kUnlimited : usable_cpus_ / cpus,
                  memory == 0 || share_->memory == 0 ? kUnlimited : free_memory_ / memory);
}

std::uint32_t NodeRoom::limit_by_gres(std::uint32_t tasks) const {
  for (; gres_ && tasks > 0; --tasks) {
    const auto taken = gres_->take(tasks);
    if (taken && (needs_.gres->asks.empty() || count_gres(*taken, kGpu) <= affordable_gpus())) break;
  }
  return tasks;
}

std::uint64_t NodeRoom::most_of(const GresAsk& ask) const {
  return ask.name == kGpu ? std::min(gres_->free_for(ask), affordable_gpus()) : gres_->free_for(ask);
}

std::uint32_t NodeRoom::comfortable_tasks() const {
  return limit_by_gres(std::min({saturated(usable_cpus_ / task_width_), tasks_by_memory(), needs_.most_tasks}));
}

std::uint32_t NodeRoom::most_tasks() const {
  if (!needs_.overcommit || units_.empty()) return comfortable_tasks();
  return limit_by_gres(std::min(tasks_by_memory(), needs_.most_tasks));
}

wire::StepPlace NodeRoom::take(std::uint32_t tasks, std::span<const std::uint64_t> pooled) const {
  wire::StepPlace place{.node = share_->node,
                        .memory = share_->memory,
                        .holds_cpus = !needs_.overlap,
                        .switches = share_->switches,
                        .in_block = share_->in_block};
  auto wanted = tasks * task_width_;
  auto memory_per_node = needs_.memory_per_node;
  if (gres_) {
    place.gres = gres_->take(tasks, pooled).value_or(std::vector<Gres>());
    place.holds_gres = !needs_.overlap;
    const auto gpus = count_gres(place.gres, kGpu);
    wanted = std::max(wanted, gpus * needs_.gres->cpus_per_gpu);
    if (needs_.gres->memory_per_gpu != 0) memory_per_node = gpus * needs_.gres->memory_per_gpu;
  }
  std::vector<std::uint32_t> ids;
  std::uint64_t usable = 0;
  for (const auto& unit : units_) {
    if (needs_.exact && usable >= wanted) break;
    usable += unit.usable;
    place.cpus += unit.cpus;
    std::ranges::copy(std::span(ids_).subspan(unit.first, unit.ids), std::back_inserter(ids));
  }
  std::ranges::sort(ids);
  for (const auto id : ids) place.cpu_ids.push_back(id);
  const auto asked = memory_per_node != 0 ? memory_per_node : needs_.memory_per_cpu * usable;
  if (asked != 0) {
    place.memory = share_->memory == 0 ? asked : std::min(asked, free_memory_);
    place.holds_memory = !needs_.overlap;
  }
  return place;
}

}  // namespace sluice::steps
