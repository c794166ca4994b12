#include "scheduler/ledger.h"

#include <algorithm>
#include <functional>
#include <span>
#include <utility>

namespace sluice::scheduler {
namespace {

constexpr std::uint32_t kDefaultJobsPerCpu = 4;

using Claims = std::span<const Claim* const>;

Megabytes left_of(Megabytes total, Megabytes used) { return total - std::min(total, used); }

// The CPUs that a job with these manners cannot join.
CpuMask closed_cpus(Claims claims, const Manners& manners) {
  CpuMask closed;
  std::vector<CpuMask> layers;  // Layer n has the CPUs that carry more than n sharing jobs.
  for (const auto* claim : claims) {
    if (manners.jobs_per_cpu == 1 || claim->manners.jobs_per_cpu == 1 ||
        claim->manners.partition != manners.partition) {
      closed.add(claim->portion.cpus);
      continue;
    }
    auto carry = claim->portion.cpus;
    for (std::size_t layer = 0; layer < manners.jobs_per_cpu && carry.count() > 0; ++layer) {
      if (layer == layers.size()) layers.emplace_back();
      const auto below = layers[layer];
      layers[layer].add(carry);
      carry.keep(below);
    }
  }
  if (layers.size() == manners.jobs_per_cpu) closed.add(layers.back());
  return closed;
}

std::uint32_t cpu_allowance(Claims claims, const Manners& manners) {
  if (manners.partition_cpus_per_node == kUnlimited) return kUnlimited;
  CpuMask used;
  for (const auto* claim : claims) {
    if (claim->manners.partition == manners.partition) used.add(claim->portion.cpus);
  }
  return left_of(manners.partition_cpus_per_node, used.count());
}

}  // namespace

Manners manners_of(const Inventory& inventory, const PartitionConfig& partition, Sharing asked) {
  const bool shares = partition.over_subscribe == OverSubscribe::Force ||
                      (partition.over_subscribe == OverSubscribe::Yes && asked == Sharing::Oversubscribe);
  const auto count = partition.jobs_per_resource == 0 ? kDefaultJobsPerCpu : partition.jobs_per_resource;
  return {.partition = inventory.index_of(partition),
          .keeps_out_other_users = asked == Sharing::ExclusiveUser || partition.exclusive_user,
          .jobs_per_cpu = shares ? count : 1,
          .partition_cpus_per_node = partition.max_cpus_per_node};
}

Ledger::Ledger(const Inventory& inventory) : inventory_(inventory), nodes_(inventory.size()), index_(inventory.size()) {
  for (Position position = 0; position < inventory.size(); ++position) summarise(position);
}

void Ledger::set_usable(Position node, bool usable) {
  nodes_[node].usable = usable;
  summarise(node);
}

// Where memory is not consumable, a job must fit the node's, but takes none from others.
Claim Ledger::counted(Claim claim) const {
  if (!inventory_.config().scheduling.memory_is_consumable) claim.portion.memory = 0;
  return claim;
}

void Ledger::add_running(Position node, Claim claim) {
  auto& running = nodes_[node].running;
  const auto place = std::ranges::upper_bound(running, claim.end, std::greater{}, &Claim::end);
  running.insert(place, counted(std::move(claim)));
  summarise(node);
}

void Ledger::remove_running(Position node, JobKey job) {
  std::erase_if(nodes_[node].running, [&](const Claim& claim) { return claim.job == job; });
  summarise(node);
}

void Ledger::add_promise(Position node, Claim claim) { nodes_[node].promised.push_back(counted(std::move(claim))); }

void Ledger::remove_promises(Position node, const Rank* rank) {
  std::erase_if(nodes_[node].promised, [&](const Claim& claim) { return claim.rank == rank; });
}

Megabytes Ledger::memory_in_use(Position node) const {
  Megabytes total = 0;
  for (const auto& claim : nodes_[node].running) total += claim.portion.memory;
  return total;
}

std::optional<UserId> Ledger::owner(Position node) const {
  for (const auto& claim : nodes_[node].running) {
    if (claim.manners.keeps_out_other_users) return claim.user;
  }
  return std::nullopt;
}

void Ledger::summarise(Position position) {
  auto& node = nodes_[position];
  const auto& type = inventory_.type(position);
  node.free = {CpuMask::first(type.cpus), type.memory};
  node.owned = false;
  Outlook outlook;
  std::fill_n(outlook.reached.begin(), rung_for(type.cpus) + 1, 0);
  outlook.reached[kIdleRung] = 0;
  // Going back in time from when all have ended, each job takes away the rungs that it leaves too few CPUs for.
  auto rung = rung_for(type.cpus);
  for (const auto& claim : node.running) {
    node.free.cpus.remove(claim.portion.cpus);
    node.free.memory = left_of(node.free.memory, claim.portion.memory);
    node.owned |= claim.manners.keeps_out_other_users;
    const auto left = node.free.cpus.count();
    if (left < type.cpus && outlook.reached[kIdleRung] == 0) outlook.reached[kIdleRung] = claim.end;
    for (; rung > rung_for(left); --rung) outlook.reached[rung] = claim.end;
  }
  outlook.free_memory = node.free.memory;
  index_.set(position, node.usable ? outlook : Outlook{});
}

Megabytes Ledger::peak_memory(Instant begin) const {
  Megabytes level = 0;
  std::vector<std::pair<Instant, std::int64_t>> changes;
  for (const auto* claim : in_view_) {
    if (claim->begin <= begin) {
      level += claim->portion.memory;
    } else if (claim->portion.memory > 0) {
      changes.emplace_back(claim->begin, claim->portion.memory);
    }
  }
  if (changes.empty()) return level;
  for (const auto* claim : in_view_) {
    changes.emplace_back(claim->end, -static_cast<std::int64_t>(claim->portion.memory));
  }
  std::ranges::sort(changes);
  auto peak = level;
  for (const auto& [time, change] : changes) peak = std::max(peak, level += change);
  return peak;
}

Room Ledger::room(Position position, const View& view, const Manners& manners) const {
  const auto& node = nodes_[position];
  const auto& type = inventory_.type(position);
  if (!node.usable && view.basis != View::Basis::Configured) return {};
  const bool plain = !node.owned && !manners.keeps_out_other_users && manners.jobs_per_cpu == 1 &&
                     manners.partition_cpus_per_node == kUnlimited;
  if (view.basis == View::Basis::Present && node.promised.empty() && plain) return {node.free};

  in_view_.clear();
  if (view.basis >= View::Basis::Present) {
    for (const auto& claim : node.running) {
      if (view.basis == View::Basis::Future && claim.end <= view.begin) break;
      in_view_.push_back(&claim);
    }
    for (const auto& claim : node.promised) {
      if (claim.begin < view.end() && claim.end > view.begin && view.heeds(claim)) in_view_.push_back(&claim);
    }
  }
  for (const auto* claim : in_view_) {
    if (claim->user != view.user && (claim->manners.keeps_out_other_users || manners.keeps_out_other_users)) {
      return {.reserved_for = user_bit(claim->user)};
    }
  }
  Room room{{CpuMask::first(type.cpus), left_of(type.memory, peak_memory(view.begin))},
            cpu_allowance(in_view_, manners)};
  room.free.cpus.remove(closed_cpus(in_view_, manners));
  return room;
}

Instant Ledger::next_change(Position position, const View& view) const {
  Instant next = kNever;
  const auto consider = [&](Instant time) {
    if (time > view.begin) next = std::min(next, time);
  };
  for (const auto& claim : nodes_[position].running) consider(claim.end);
  for (const auto& claim : nodes_[position].promised) {
    if (!view.heeds(claim)) continue;
    consider(claim.end);
    if (view.duration < kForever) consider(claim.begin - view.duration + 1);
  }
  return next;
}

}  // namespace sluice::scheduler
