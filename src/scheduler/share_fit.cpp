#include "scheduler/share_fit.h"

#include <algorithm>
#include <numeric>
#include <tuple>
#include <utility>

#include "scheduler/node_fit.h"

namespace sluice::scheduler {
namespace {

// The greatest number from `low` to `high` that fits, given that `low` does.
template <class Fits>
std::uint32_t greatest(std::uint32_t low, std::uint32_t high, Fits fits) {
  if (high <= low || fits(high)) return std::max(low, high);
  while (high - low > 1) {
    const auto middle = low + (high - low) / 2;
    (fits(middle) ? low : high) = middle;
  }
  return low;
}

}  // namespace

// The best first. Together prefers a socket that has all of them and the CPUs too; Apart takes the sockets in turn.
ShareFit::Slots ShareFit::slots_for(const GresAsk& ask, std::uint64_t amount, std::uint32_t tasks, const Portion& free,
                                    Grouping grouping) const {
  Slots slots;
  for (std::uint32_t slot = 0; slot < type_.gres.size(); ++slot) {
    if (free.gres[slot] > 0 && ask.matches(type_.gres[slot])) slots.push_back(slot);
  }
  if (type_.localities.empty()) return slots;
  std::vector<std::uint64_t> held(type_.localities.size());
  std::vector<std::uint32_t> turn(type_.gres.size());
  for (const auto slot : slots) {
    turn[slot] = held[type_.locality_of[slot]];
    held[type_.locality_of[slot]] += free.gres[slot];
  }
  std::vector<std::uint32_t> cpus;
  cpus.reserve(held.size());
  for (auto near : type_.localities) {
    near.keep(free.cpus);
    cpus.push_back(near.count());
  }
  const auto wanted = std::max(std::uint64_t{tasks} * shape_.rule.cpus_per_task,
                               std::min<std::uint64_t>(amount, kUnlimited) * shape_.gres.cpus_per_gpu);
  std::ranges::stable_sort(slots, {}, [&](std::uint32_t slot) {
    const auto locality = type_.locality_of[slot];
    if (grouping == Grouping::Apart) return std::tuple(cpus[locality] == 0, false, turn[slot]);
    return std::tuple(cpus[locality] < wanted, held[locality] < amount, cpus[locality] == 0 ? 1U : 0U);
  });
  return slots;
}

bool ShareFit::take_by_socket(const GresAsk& ask, const Slots& slots, std::vector<std::uint64_t>& free) const {
  auto missing = ask.sockets;
  for (std::uint32_t cpu = 0; cpu < type_.cpus && missing > 0; cpu += type_.cpus_per_socket()) {
    auto near = slots;
    std::erase_if(near, [&](std::uint32_t slot) { return !type_.localities[type_.locality_of[slot]].has(cpu); });
    if (auto left = free; sluice::take_gres(type_.gres, left, near, ask, ask.per_socket, shape_.gres.sharing)) {
      free = std::move(left);
      --missing;
    }
  }
  return missing == 0;
}

std::optional<std::vector<std::uint64_t>> ShareFit::take_gres(const Room& room, const Load& load,
                                                              Grouping grouping) const {
  const auto& rule = shape_.gres;
  const auto tasks = load.tasks * rule.tasks_per_bundle;
  auto free = room.free.gres;
  for (std::size_t index = 0; index < rule.asks.size(); ++index) {
    const auto& ask = rule.asks[index];
    const auto amount = ask.is_pooled() ? load.pooled[index] : ask.on_node(tasks);
    if (ask.per_node > 0 && amount > ask.per_node) return std::nullopt;
    const auto slots = slots_for(ask, amount, tasks, room.free, grouping);
    const bool by_socket = ask.per_socket > 0 && !type_.localities.empty() && amount == ask.per_socket * ask.sockets;
    if (!(by_socket ? take_by_socket(ask, slots, free)
                    : sluice::take_gres(type_.gres, free, slots, ask, amount, rule.sharing))) {
      return std::nullopt;
    }
  }
  auto taken = room.free.gres;
  for (std::size_t slot = 0; slot < taken.size(); ++slot) taken[slot] -= free[slot];
  return taken;
}

std::optional<Portion> ShareFit::add_cpus(Room room, std::uint32_t tasks, std::vector<std::uint64_t> gres) const {
  std::uint64_t gpus = 0;
  bool shares_a_gpu = false;
  auto closed = type_.restricted;
  std::vector<std::uint32_t> localities;
  for (std::size_t slot = 0; slot < gres.size(); ++slot) {
    if (gres[slot] == 0) continue;
    gpus += type_.gres[slot].name == kGpu ? 1 : 0;
    shares_a_gpu |= is_gpu_share(type_.gres[slot].name);
    if (!type_.restricted_to.empty()) closed.remove(type_.restricted_to[type_.gpu_of[slot]]);
    if (!type_.gres[slot].near.empty() && !std::ranges::count(localities, type_.locality_of[slot])) {
      localities.push_back(type_.locality_of[slot]);
    }
  }
  std::vector<CpuMask> near;
  CpuMask all_near;
  for (const auto locality : localities) all_near.add(near.emplace_back(type_.localities[locality]));
  auto rule = shape_.rule;
  const bool bound = shape_.gres.enforce_binding && !near.empty() && !rule.whole_node;
  if (bound) room.free.cpus.keep(all_near);
  if (!rule.whole_node) room.free.cpus.remove(closed);
  rule.min_cpus = std::clamp<std::uint64_t>(gpus * shape_.gres.cpus_per_gpu, rule.min_cpus, kUnlimited);
  const bool per_gpu = rule.memory_basis == MemoryBasis::PerGpu;
  if (per_gpu && memory_ > room.free.memory / std::max<std::uint64_t>(gpus, 1)) return std::nullopt;
  for (std::size_t slot = 0; slot < gres.size() && rule.whole_node; ++slot) {
    const auto& has = type_.gres[slot];
    const bool implied = !has.only_if_asked && !has.never_used_up && !is_gpu_share(has.name);
    if (implied && !(shares_a_gpu && has.name == kGpu)) gres[slot] = room.free.gres[slot];
  }
  // The GPUs that come with a whole node bring their memory too, as far as the node has it.
  const auto gpus_held = std::accumulate(gres.begin(), gres.begin() + type_.gpus, std::uint64_t{0});
  const auto fitting = per_gpu && memory_ > 0 ? type_.whole.memory / memory_ : gpus_held;
  const auto for_gpus = gpus_held > fitting ? type_.whole.memory : memory_ * gpus_held;
  const NodeFit cpus(rule, type_, per_gpu ? for_gpus : memory_);
  if (cpus.most_tasks(room) < tasks) return std::nullopt;
  auto portion = cpus.carve(room, tasks, near);
  if (bound && !std::ranges::all_of(near, [&](const CpuMask& mask) { return mask.overlaps(portion.cpus); })) {
    return std::nullopt;
  }
  portion.gres = std::move(gres);
  return portion;
}

std::optional<Portion> ShareFit::carve(const Room& room, const Load& load) const {
  if (is_plain()) {
    const NodeFit cpus(shape_.rule, type_, memory_);
    return cpus.most_tasks(room) >= load.tasks ? std::optional(cpus.carve(room, load.tasks)) : std::nullopt;
  }
  if (room.free.gres.empty()) return std::nullopt;
  for (const auto grouping : {Grouping::Together, Grouping::Apart}) {
    auto gres = take_gres(room, load, grouping);
    if (!gres) break;
    auto portion = add_cpus(room, load.tasks * shape_.gres.tasks_per_bundle, std::move(*gres));
    if (portion || type_.localities.empty()) return portion;
  }
  return std::nullopt;
}

Load ShareFit::capacity(const Room& room) const {
  if (is_plain()) return {NodeFit(shape_.rule, type_, memory_).most_tasks(room)};
  const auto& extent = shape_.extent;
  const auto bundle = shape_.gres.tasks_per_bundle;
  Load load{divide_up(shape_.rule.least_tasks, bundle)};
  for (std::size_t pool = 0; pool < kMaxPools; ++pool) load.pooled[pool] = std::min(extent.pooled[pool], 1U);
  const auto raise = [&](std::uint32_t& figure, std::uint32_t most) {
    figure = greatest(figure, most, [&](std::uint32_t tried) {
      figure = tried;
      return carve(room, load).has_value();
    });
  };
  // A job of one node takes it all or nothing.
  if (extent.max_nodes == 1) load = {std::max(load.tasks, extent.tasks), extent.pooled};
  if (load.tasks > kUnlimited / bundle || !carve(room, load)) return {};
  // The job's other nodes get at least one of each.
  const auto at_most = [&](std::uint32_t total) { return total - std::min(total, extent.min_nodes - 1); };
  for (std::size_t pool = 0; pool < kMaxPools; ++pool) raise(load.pooled[pool], at_most(extent.pooled[pool]));
  raise(load.tasks, std::min(at_most(extent.tasks), shape_.rule.overcommit ? kUnlimited / bundle : type_.cpus));
  return load;
}

Need ShareFit::need() const {
  const NodeFit fit(shape_.rule, type_, memory_);
  const auto gpus = shape_.gres.least_gpus;
  const auto by_gpus = std::min<std::uint64_t>(std::uint64_t{gpus} * shape_.gres.cpus_per_gpu, type_.usable_cpus);
  const auto cpus = std::max<std::uint32_t>(fit.least_cpus(), by_gpus);
  return {cpus >= type_.usable_cpus ? kIdleRung : rung_for(cpus), gpu_rung_for(gpus), fit.least_memory()};
}

}  // namespace sluice::scheduler
