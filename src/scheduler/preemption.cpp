#include "scheduler/preemption.h"

#include <algorithm>

#include "scheduler/victim_choice.h"

namespace sluice::scheduler {
namespace {

constexpr int kExposuresPerCall = 256;

}  // namespace

Preemption::Preemption(Ledger& ledger, Placer& placer, Agenda& agenda, Plan& plan,
                       const accounting::Directory* directory)
    : ledger_(ledger),
      placer_(placer),
      job_placer_(ledger, placer),
      agenda_(agenda),
      plan_(plan),
      enabled_(ledger.inventory().config().preemption.enabled()),
      tenants_(ledger.inventory().config(), directory) {}

const Yield* Preemption::occupy(const JobRecord& job, std::span<const std::pair<Position, Claim>> claims) {
  if (!enabled_) return nullptr;
  auto& tenant = tenants_.update(job);
  tenant.nodes.clear();
  for (const auto& [node, claim] : claims) tenant.nodes.push_back(node);
  return &tenant.yield;
}

void Preemption::note_change(const JobRecord& job) {
  if (enabled_) tenants_.update(job);
}

void Preemption::release(JobKey key) {
  if (!enabled_) return;
  tenants_.remove(key);
  const auto [first, end] = awaited_.equal_range(key);
  for (auto it = first; it != end; ++it) {
    const auto room = rooms_.find(it->second);
    if (room != rooms_.end() && --room->second.awaited == 0) give_up(room);
  }
  awaited_.erase(first, end);
}

std::size_t Preemption::rooms_of(JobKey job) const {
  const auto found = room_counts_.find(job);
  return found == room_counts_.end() ? 0 : found->second;
}

// The job is tried again before any that is behind it, so it loses nothing.
Preemption::Rooms::iterator Preemption::give_up(Rooms::iterator room) {
  const auto& [entry, rank, placed, awaited] = room->second;
  agenda_.licenses_gained(ledger_.licenses().remove_promises(&rank));
  for (const auto& component : placed) {
    job_placer_.withdraw(component, rank);
    for (const auto& piece : component.fit.pieces) agenda_.room_gained(piece.node);
  }
  const bool was_last = --room_counts_[rank.job] == 0;
  if (was_last) room_counts_.erase(rank.job);
  for (const auto& choice : entry->job->entries) {
    agenda_.retry(choice);
    if (was_last) plan_.take_back(choice);
  }
  return rooms_.erase(room);
}

void Preemption::limit_rooms(JobKey job, std::uint32_t copies) {
  while (rooms_of(job) > copies) give_up(std::prev(rooms_.upper_bound({job, rooms_made_})));
}

void Preemption::node_lost(Position node) {
  for (auto room = rooms_.begin(); room != rooms_.end();) {
    const bool needs_it = std::ranges::any_of(room->second.placed, [&](const PlacedComponent& component) {
      return std::ranges::count(component.fit.pieces, node, &Piece::node) != 0;
    });
    room = needs_it ? give_up(room) : std::next(room);
  }
}

void Preemption::allow(bool allowed) {
  if (std::exchange(allowed_, allowed) != allowed && allowed && enabled_) agenda_.reconsider_all();
}

std::optional<View> Preemption::view_of(const Entry& entry, Instant now) const {
  if (!enabled_ || !allowed_) return std::nullopt;
  auto view = job_placer_.present(entry, now);
  JobPlacer::grant_reach(entry, view);
  const auto& levels = tenants_.count_by_level();
  if (levels.empty() || levels.begin()->first >= view.level) return std::nullopt;
  // Each task of an array needs room of its own.
  if (rooms_of(entry.rank.job) > 0) view.ignored.reset();
  return view;
}

std::optional<PlacedJob> Preemption::make_room(const Entry& entry, const View& view, PlacedJob witness) {
  auto displacement = VictimChoice(ledger_, placer_, tenants_, entry, view).choose(std::move(witness));
  if (!displacement) {
    agenda_.skip(entry);
    return std::nullopt;
  }
  auto& [placed, victims] = *displacement;
  std::erase_if(victims, [](const Tenant* victim) { return victim->yield.only_cpus; });
  if (victims.empty()) return std::move(placed);

  const auto job = entry.rank.job;
  const RoomId id{job, ++rooms_made_};
  auto& room = rooms_[id] = {&entry, entry.rank, std::move(placed), victims.size()};
  ++room_counts_[job];
  plan_.leave_out(job);
  for (auto& component : room.placed) {
    component.time_limit = kForever;
    job_placer_.promise(component, job, entry.job->user, room.rank);
  }
  for (const auto* victim : victims) {
    awaited_.emplace(victim->key, id);
    if (victim->doomed) continue;
    victims_.push_back(victim->key);
    tenants_.doom(victim->key);
  }
  return std::nullopt;
}

std::optional<JobKey> Preemption::next_victim() {
  if (victims_.empty()) return std::nullopt;
  const auto key = victims_.front();
  victims_.pop_front();
  return key;
}

void Preemption::keep_time(Instant now) {
  for (int count = 0; count < kExposuresPerCall; ++count) {
    const auto* tenant = tenants_.take_exposed(now);
    if (tenant == nullptr) return;
    for (const auto node : tenant->nodes) agenda_.room_gained(node);
  }
}

}  // namespace sluice::scheduler
