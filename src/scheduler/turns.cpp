#include "scheduler/turns.h"

#include <algorithm>

#include "accounting/directory.h"

namespace sluice::scheduler {
namespace {

constexpr int kJobsPerCall = 512;

}  // namespace

// Visits those with which it has a CPU in common, once for each such node.
template <class Visit>
void Turns::for_each_rival(JobKey key, const Player& player, Visit visit) {
  for (const auto node : player.nodes) {
    const auto claims = ledger_.running(node);
    const auto own = std::ranges::find(claims, key, &Claim::job);
    for (const auto& claim : claims) {
      auto common = own->portion.cpus;
      common.keep(claim.portion.cpus);
      const auto rival = claim.job != key && common.count() > 0 ? players_.find(claim.job) : players_.end();
      if (rival != players_.end()) visit(rival->first, rival->second);
    }
  }
}

void Turns::vacate(JobKey key) {
  const auto found = players_.find(key);
  if (found == players_.end()) return;
  for_each_rival(key, found->second, [&](JobKey, const Player& rival) { unsettled_.insert(rival.place); });
}

// Without GANG only jobs that an earlier configuration suspended take part, to be resumed.
void Turns::occupy(const JobRecord& job, std::span<const Position> nodes) {
  if (!config_.preemption.mode.gang && !job.awaits_turn) return release(job.key);
  const auto [found, is_new] = players_.try_emplace(job.key);
  auto& player = found->second;
  player.nodes.assign(nodes.begin(), nodes.end());
  player.partition = find_partition(config_, job.allocation.partition);
  player.since = std::max({player.since, job.start_time, job.suspend_time});
  const auto* qos = directory_ != nullptr ? directory_->qos(job.qos) : nullptr;
  player.gives_way = preempt_terms(config_, job, qos).action == PreemptAction::Suspend;
  if (is_new) {
    std::int64_t tier = player.partition != nullptr ? player.partition->priority_tier : 0;
    // A QOS may preempt one of any priority, so all that are never suspended come first.
    if (config_.preemption.by_qos) tier = player.gives_way ? qos->priority : std::int64_t{kUnlimited} + 1;
    player.place = {-tier, player.since, job.awaits_turn ? 1 : 0, job.key};
  }
  note_change(job);
  unsettled_.insert(player.place);
  vacate(job.key);
}

void Turns::note_change(const JobRecord& job) {
  const auto found = players_.find(job.key);
  if (found == players_.end()) return;
  found->second.paused = job.awaits_turn;
  found->second.movable = !job.het && is_active(job.state) && (job.state == JobState::Running || job.awaits_turn);
}

void Turns::release(JobKey key) {
  const auto found = players_.find(key);
  if (found == players_.end()) return;
  unsettled_.erase(found->second.place);
  turn_ends_.erase({found->second.turn_end, key});
  players_.erase(found);
}

void Turns::end_turn(JobKey key, Instant now) {
  auto& player = players_.at(key);
  turn_ends_.erase({std::exchange(player.turn_end, 0), key});
  if (player.paused) return;
  unsettled_.erase(player.place);
  player.place = {std::get<0>(player.place), now, ++turns_ended_, key};
  player.since = now;
  unsettled_.insert(player.place);
  vacate(key);
}

bool Turns::must_wait(JobKey key, const Player& player, Instant now) {
  if (!config_.preemption.mode.gang || player.partition == nullptr) return false;
  bool waits = false;
  for_each_rival(key, player, [&](JobKey rival_key, Player& rival) {
    if (rival.paused || rival.place > player.place) return;
    waits |= player.gives_way && std::get<0>(rival.place) < std::get<0>(player.place);
    if (rival.partition != player.partition || !rival.movable) return;
    waits = true;
    if (rival.turn_end != 0) return;
    rival.turn_end = std::max(rival.since + config_.preemption.time_slice, now + 1);
    turn_ends_.emplace(rival.turn_end, rival_key);
  });
  return waits;
}

std::optional<Intervention> Turns::next(Instant now) {
  for (int count = 0; count < kJobsPerCall; ++count) {
    if (next_wake_time() <= now) {
      end_turn(turn_ends_.begin()->second, now);
      continue;
    }
    if (unsettled_.empty()) break;
    const auto key = std::get<JobKey>(unsettled_.extract(unsettled_.begin()).value());
    auto& player = players_.at(key);
    if (!player.movable || must_wait(key, player, now) == player.paused) continue;
    turn_ends_.erase({std::exchange(player.turn_end, 0), key});
    return Intervention{key, player.paused ? Intervention::Resume : Intervention::Suspend};
  }
  return std::nullopt;
}

}  // namespace sluice::scheduler
