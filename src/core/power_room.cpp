// How many more nodes may come up, and which of those that are off the scheduler is offered.
#include <algorithm>

#include "core/cloud_state.h"
#include "core/nodes.h"

namespace sluice::core {
namespace {

// Looking again at parked jobs takes at most a small part of the time.
constexpr std::size_t kParkedPerSecond = 1000;

void recount(bool& counted, bool counts, std::uint32_t& count) {
  if (std::exchange(counted, counts) != counts) counts ? ++count : --count;
}

void measure_rooms(State& state) {
  auto& power = *state.power;
  power.rooms_outdated = false;
  power.unbalanced = {&power.reserve};
  const bool is_full = room_to_power(state) == 0;
  power.reserve.room = is_full || power_of(*state.config).resume_program.empty() ? 0 : kUnlimited;
  power.reserve.cause = is_full ? "max_powered_nodes is reached" : "";
  if (!state.cloud) return;
  const auto totals = cloud_totals(state);
  for (auto& [name, pool] : state.cloud->pools) {
    measure_room(state, pool, totals);
    power.unbalanced.push_back(&pool.reserve);
  }
}

// Offers or withholds one node. Returns whether it had to.
bool balance(State& state, Reserve& reserve) {
  const bool has_too_many = reserve.offered.size() > reserve.room;
  if (!has_too_many && (reserve.offered.size() == reserve.room || reserve.withheld.empty())) return false;
  const auto moved = has_too_many ? reserve.withheld.insert(reserve.offered.extract(std::prev(reserve.offered.end())))
                                  : reserve.offered.insert(reserve.withheld.extract(reserve.withheld.begin()));
  review_node(state, state.nodes[*moved.position]);
  return true;
}

void attend_next(State& state, NodeIndex index) {
  auto& power = *state.power;
  const auto wake_time = attend(state, state.nodes[index]);
  power.timers.erase({std::exchange(power.terms[index].wake_time, wake_time), index});
  if (wake_time < kForever) power.timers.emplace(wake_time, index);
}

}  // namespace

Reserve& reserve_of(const State& state, const Node& node) {
  Pool* pool = terms_of(state, node).pool;
  return pool != nullptr ? pool->reserve : state.power->reserve;
}

std::uint32_t room_to_power(const State& state) {
  const auto most = power_of(*state.config).max_powered_nodes;
  return most == kUnlimited ? most : most - std::min(most, state.power->powered);
}

void note_more_room(State& state) {
  auto& power = *state.power;
  if (power.parked.empty()) return;
  power.unpark_time = std::min<Instant>(power.unpark_time, state.now + power.parked.size() / kParkedPerSecond);
}

bool follow_power(State& state, Node& node) {
  using enum PowerStage;
  auto& all = *state.power;
  const auto index = state.index_of(node);
  auto& terms = all.terms[index];
  const auto& power = node.record.power;
  nudge(state, index);
  const bool is_powered = (power.stage != Off || !node.jobs.empty()) && !node.record.future;
  if (is_powered != terms.is_powered) {
    all.rooms_outdated = true;
    if (terms.pool != nullptr) is_powered ? ++terms.pool->powered : --terms.pool->powered;
    if (!is_powered) note_more_room(state);
  }
  recount(terms.is_powered, is_powered, all.powered);
  if (terms.spares != kUnlimited)
    recount(terms.is_spare, power.stage == On && is_in_good_order(node), all.spares[terms.spares].up);
  state.scheduler->set_sleep_depth(index, power.stage == On ? 0 : is_powered ? 1 : 2);

  auto& reserve = reserve_of(state, node);
  if (!is_powered && is_in_good_order(node) && power.wants_down == PowerDown::No) {
    if (reserve.offered.contains(index)) return true;
    all.rooms_outdated |= reserve.withheld.insert(index).second;
    return false;
  }
  all.rooms_outdated |= reserve.offered.erase(index) != 0;
  reserve.withheld.erase(index);
  if (!is_powered || power.stage == Stopping || power.wants_down == PowerDown::Asap) return false;
  return (power.stage != On || node.connected) && (terms.pool == nullptr || !is_beyond_budget(state, *terms.pool));
}

bool step_power(State& state) {
  auto& power = *state.power;
  if (state.cloud && step_cloud(state)) return true;
  if (power.rooms_outdated) {
    measure_rooms(state);
  } else if (!power.to_review.empty()) {
    const auto index = power.to_review.front();
    power.to_review.pop_front();
    if (std::exchange(power.terms[index].is_outdated, false)) review_node(state, state.nodes[index]);
    power.terms[index].to_review = false;
    attend_next(state, index);
  } else if (!power.timers.empty() && power.timers.begin()->first <= state.now) {
    attend_next(state, power.timers.begin()->second);
  } else if (!power.unbalanced.empty()) {
    if (!balance(state, *power.unbalanced.back())) power.unbalanced.pop_back();
  } else if (power.unpark_time <= state.now) {
    unpark_jobs(state);
  } else {
    return false;
  }
  return true;
}

bool dispatch_power(State& state) {
  dispatch_programs(state);
  if (state.cloud) dispatch_cloud(state);
  return !state.power->to_review.empty();
}

Instant next_power_time(const State& state) {
  const auto& power = *state.power;
  return std::min({power.timers.empty() ? kForever : power.timers.begin()->first, power.unpark_time,
                   power.programs.empty() ? kForever : power.programs_due,
                   state.cloud ? state.cloud->wake_time : kForever});
}

}  // namespace sluice::core
