#include "scheduler/ledger.h"

#include <algorithm>
#include <functional>
#include <span>
#include <utility>

#include "model/mcs.h"

namespace sluice::scheduler {
namespace {

constexpr std::uint32_t kDefaultJobsPerCpu = 4;
// Changes to the index wait for its next use, since many cancel out. More would make that use slow.
constexpr std::size_t kMaxUnindexed = 1024;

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

// MaxCPUsPerNode and MaxCPUsPerSocket count all of the partition's jobs.
void apply_partition_limits(Room& room, const NodeType& type, Claims claims, const Manners& manners) {
  if (manners.partition_cpus_per_node == kUnlimited && manners.partition_cpus_per_socket == kUnlimited) return;
  CpuMask used;
  for (const auto* claim : claims) {
    if (claim->manners.partition == manners.partition) used.add(claim->portion.cpus);
  }
  room.cpu_allowance = left_of(manners.partition_cpus_per_node, used.count());
  std::vector<std::uint32_t> counts(type.sockets);
  used.for_each([&](std::uint32_t cpu) { ++counts[cpu / type.cpus_per_socket()]; });
  const auto most = manners.partition_cpus_per_socket - manners.partition_cpus_per_socket % type.finest_grain;
  CpuMask beyond;
  room.free.cpus.for_each([&](std::uint32_t cpu) {
    if (!used.has(cpu) && ++counts[cpu / type.cpus_per_socket()] > most) beyond.add(cpu, 1);
  });
  room.free.cpus.remove(beyond);
}

// The most of something that the claims hold at once, from `begin` on.
template <class Amount>
std::uint64_t peak_of(Claims claims, Instant begin, Amount amount) {
  std::uint64_t level = 0;
  std::vector<std::pair<Instant, std::int64_t>> changes;
  for (const auto* claim : claims) {
    if (claim->begin <= begin) {
      level += amount(claim->portion);
    } else if (amount(claim->portion) > 0) {
      changes.emplace_back(claim->begin, amount(claim->portion));
    }
  }
  if (changes.empty()) return level;
  for (const auto* claim : claims) changes.emplace_back(claim->end, -static_cast<std::int64_t>(amount(claim->portion)));
  std::ranges::sort(changes);
  auto peak = level;
  for (const auto& [time, change] : changes) peak = std::max(peak, level += change);
  return peak;
}

std::vector<std::uint64_t> free_gres(const NodeType& type, Claims claims, Instant begin) {
  std::vector<std::uint64_t> amounts(type.gres.size());
  for (std::size_t slot = 0; slot < amounts.size(); ++slot) {
    const auto amount = [&](const Portion& portion) { return portion.gres.empty() ? 0 : portion.gres[slot]; };
    amounts[slot] = peak_of(claims, type.gres[slot].count == 1 ? kNever : begin, amount);
  }
  if (!amounts.empty()) type.leave_gres(amounts);
  return amounts;
}

}  // namespace

Manners manners_of(const Inventory& inventory, const PartitionConfig& partition, const Resources& asked) {
  const bool shares = partition.over_subscribe == OverSubscribe::Force ||
                      (partition.over_subscribe == OverSubscribe::Yes && asked.sharing == Sharing::Oversubscribe);
  const auto count = partition.jobs_per_resource == 0 ? kDefaultJobsPerCpu : partition.jobs_per_resource;
  return {.partition = inventory.index_of(partition),
          .keeps_out_other_users = asked.sharing == Sharing::ExclusiveUser || partition.exclusive_user,
          .keeps_out_other_labels = keeps_to_label(inventory.config().mcs, asked),
          .jobs_per_cpu = shares ? count : 1,
          .partition_cpus_per_node = partition.max_cpus_per_node,
          .partition_cpus_per_socket = partition.max_cpus_per_socket,
          .label = asked.mcs_label.empty() ? 0 : std::hash<std::string>{}(asked.mcs_label)};
}

Ledger::Ledger(const Inventory& inventory) : inventory_(inventory), nodes_(inventory.size()), index_(inventory.size()) {
  for (Position position = 0; position < inventory.size(); ++position) summarise(position);
}

void Ledger::set_usable(Position node, bool usable) {
  nodes_[node].usable = usable;
  summarise(node);
}

void Ledger::set_depth(Position node, std::uint8_t depth) {
  const auto old = std::exchange(nodes_[node].depth, depth);
  if (old == depth) return;
  sleepers_ = sleepers_ + (depth != 0 ? 1 : 0) - (old != 0 ? 1 : 0);
  reindex(node);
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

void Ledger::add_promise(Position node, Claim claim) {
  nodes_[node].promised.push_back(counted(std::move(claim)));
  reindex(node);
}

void Ledger::remove_promises(Position node, const Rank* rank) {
  std::erase_if(nodes_[node].promised, [&](const Claim& claim) { return claim.rank == rank; });
  reindex(node);
}

bool Ledger::has_promise(Position node, const Rank* rank) const {
  return std::ranges::count(nodes_[node].promised, rank, &Claim::rank) != 0;
}

bool Ledger::is_full(Position node) const { return nodes_[node].free.cpus.empty() && !inventory_.allows_overlays(); }

Portion Ledger::in_use(Position node) const {
  Portion total{.gres = std::vector<std::uint64_t>(inventory_.type(node).gres.size())};
  for (const auto& claim : nodes_[node].running) {
    total.memory += claim.portion.memory;
    for (std::size_t slot = 0; slot < claim.portion.gres.size(); ++slot) total.gres[slot] += claim.portion.gres[slot];
  }
  return total;
}

std::optional<UserId> Ledger::owner(Position node) const {
  for (const auto& claim : nodes_[node].running) {
    if (claim.manners.keeps_out_other_users && claim.user != kFenceUser) return claim.user;
  }
  return std::nullopt;
}

void Ledger::summarise(Position position) {
  auto& node = nodes_[position];
  const auto& type = inventory_.type(position);
  node.free = type.whole;
  node.owned = false;
  for (const auto& claim : node.running) {
    node.free.cpus.remove(claim.portion.cpus);
    node.free.memory = left_of(node.free.memory, claim.portion.memory);
    node.owned |= claim.manners.keeps_out_other_users || claim.manners.keeps_out_other_labels;
  }
  if (!type.gres.empty()) type.leave_gres(node.free.gres = in_use(position).gres);
  reindex(position);
}

void Ledger::reindex(Position position) {
  if (!std::exchange(nodes_[position].unindexed, true)) unindexed_.push_back(position);
  if (unindexed_.size() >= kMaxUnindexed) index();
}

const RoomIndex& Ledger::index() const {
  if (unindexed_.empty()) return index_;
  for (const auto position : unindexed_) {
    const auto& node = nodes_[position];
    node.unindexed = false;
    auto outlook = node.usable ? outlook_of(inventory_.type(position), node.running, node.promised, now_) : Outlook{};
    if (node.usable) outlook.free_memory = node.free.memory;
    if (node.usable) outlook.depths = depth_bit(node.depth, false) | depth_bit(node.depth, !node.free.cpus.empty());
    index_.set(position, outlook);
  }
  unindexed_.clear();
  index_.settle();
  return index_;
}

void Ledger::gather_in_view(const Node& node, const View& view) const {
  in_view_.clear();
  suspended_.clear();
  if (view.basis >= View::Basis::Present) {
    for (const auto& claim : node.running) {
      if (view.basis == View::Basis::Future && claim.end <= view.begin) break;
      if (!view.displaces(claim)) {
        in_view_.push_back(&claim);
      } else if (claim.yield->only_cpus) {
        suspended_.emplace_back(claim).portion.cpus = {};
      }
    }
    for (const auto& claim : suspended_) in_view_.push_back(&claim);
    // Without backfill, no job may use a gap in the plan, however short it is.
    const auto end = inventory_.config().scheduling.backfill ? view.end() : kNever;
    for (const auto& claim : node.promised) {
      if (claim.begin < end && claim.end > view.begin && view.heeds(claim)) in_view_.push_back(&claim);
    }
  }
}

bool Ledger::is_vacant(Position node, const View& view) const {
  gather_in_view(nodes_[node], view);
  return in_view_.empty();
}

Room Ledger::room(Position node, const View& view, const Manners& manners) const {
  auto room = room_beside_jobs(node, view, manners);
  if (!bookings_.empty()) bookings_.close(node, view, room.free);
  return room;
}

Room Ledger::room_beside_jobs(Position position, const View& view, const Manners& manners) const {
  const auto& node = nodes_[position];
  const auto& type = inventory_.type(position);
  if (!node.usable && view.basis != View::Basis::Configured) return {};
  if (view.basis == View::Basis::Present && view.level == 0 && node.promised.empty() && !node.owned &&
      manners.is_plain()) {
    return {node.free};
  }

  gather_in_view(node, view);
  for (const auto* claim : in_view_) {
    if (claim->user != view.user && (claim->manners.keeps_out_other_users || manners.keeps_out_other_users)) {
      return {.reserved_for = claim->user == kFenceUser ? 0 : user_bit(claim->user)};
    }
    if (claim->manners.label != manners.label &&
        (claim->manners.keeps_out_other_labels || manners.keeps_out_other_labels)) {
      return {};
    }
  }
  const auto memory = peak_of(in_view_, view.begin, [](const Portion& portion) { return portion.memory; });
  Room room{{type.whole.cpus, left_of(type.whole.memory, memory), free_gres(type, in_view_, view.begin)}};
  room.free.cpus.remove(closed_cpus(in_view_, manners));
  apply_partition_limits(room, type, in_view_, manners);
  return room;
}

Instant Ledger::next_change(Position position, const View& view) const {
  Instant next = bookings_.next_change(position, view);
  const auto consider = [&](Instant time) {
    if (time > view.begin) next = std::min(next, time);
  };
  for (const auto& claim : nodes_[position].running) {
    consider(claim.end);
    if (claim.yield != nullptr && claim.yield->level < view.level) consider(claim.yield->from);
  }
  for (const auto& claim : nodes_[position].promised) {
    if (!view.heeds(claim)) continue;
    consider(claim.end);
    if (view.duration < kForever) consider(claim.begin - view.duration + 1);
  }
  return next;
}

}  // namespace sluice::scheduler
