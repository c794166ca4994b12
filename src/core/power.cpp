#include "core/power.h"

#include <algorithm>

#include "core/cloud_state.h"
#include "core/events.h"
#include "core/holds.h"
#include "core/nodes.h"
#include "core/numbered_orders.h"

namespace sluice::core {
namespace {

using enum PowerStage;

// How often a node that no job waits for looks for room to come up.
constexpr Seconds kRoomPoll = 2;

void enter(State& state, Node& node, PowerStage stage) {
  node.record.power.stage = stage;
  node.record.power.since = state.now;
}

Seconds pause_for(std::uint32_t per_minute) { return std::max<Seconds>(60 / per_minute, 1); }

bool is_in_state(const State& state, const Node& node, std::string_view name) {
  const auto index = state.index_of(node);
  const auto& record = node.record;
  const auto* reservation = state.reservations.by_node.empty() ? nullptr : state.reservations.by_node[index];
  const std::pair<std::string_view, bool> states[] = {
      {"CLOUD", state.config->nodes[index].state == InitialNodeState::Cloud},
      {"DOWN", record.down},
      {"DRAIN", record.drain},
      {"DYNAMIC_NORM", !record.definition.empty()},
      {"FAIL", record.fail},
      {"INVALID_REG", node.invalid_registration},
      {"MAINTENANCE", reservation != nullptr && reservation->has(ReservationFlag::Maintenance)},
      {"NOT_RESPONDING", !node.connected},
      {"RESERVED", reservation != nullptr},
  };
  return std::ranges::count(states, std::pair(name, true)) != 0;
}

Instant power_up(State& state, Node& node) {
  if (terms_of(state, node).pool == nullptr) {
    const auto rate = power_of(*state.config).resume_rate;
    if (!state.power->resumes.take(rate, state.now)) return state.now + pause_for(rate);
    call_program(state, PowerProgram::Resume, node);
  }
  for (Node* host : with_mates(state, node)) {
    if (host->record.power.stage != Off) continue;
    enter(state, *host, Starting);
    host->record.power.wants_up = false;
    terms_of(state, *host).not_before = 0;
    save_node(state, *host);
  }
  return kForever;
}

void fail_to_resume(State& state, Node& node) {
  state.note("node {} down: ResumeTimeout reached", node.record.name);
  node.record.down = true;
  node.record.went_silent = false;
  set_reason(state, node, "ResumeTimeout reached", {.user = "root"});
  if (power_of(*state.config).always_requeue) requeue_unlaunched(state, node);
  evict_jobs(state, node);
  call_program(state, PowerProgram::ResumeFailed, node);
  finish_power_down(state, node);
}

Instant power_down_in_turn(State& state, Node& node) {
  const auto rate = power_of(*state.config).suspend_rate;
  if (terms_of(state, node).pool == nullptr && !state.power->suspends.take(rate, state.now))
    return state.now + pause_for(rate);
  power_down(state, node);
  return kForever;
}

Instant attend_off(State& state, Node& node) {
  auto& power = node.record.power;
  const auto& terms = terms_of(state, node);
  if (!node.jobs.empty()) return power_up(state, node);
  if (power.wants_down != PowerDown::No) {
    if (terms.pool == nullptr) return power_down_in_turn(state, node);
    finish_power_down(state, node);
    return kForever;
  }
  if (!power.wants_up && !(is_static(terms) && is_in_good_order(node))) return kForever;
  if (state.now < terms.not_before) return terms.not_before;
  return reserve_of(state, node).room > 0 ? power_up(state, node) : state.now + kRoomPoll;
}

Instant attend_starting(State& state, Node& node) {
  const auto& power = node.record.power;
  const auto& terms = terms_of(state, node);
  const auto is_idle = [](const Node* host) { return host->jobs.empty(); };
  if (power.wants_down != PowerDown::No && std::ranges::all_of(with_mates(state, node), is_idle))
    return power_down_in_turn(state, node);
  if (terms.pool != nullptr) attend_vm(state, node);
  if (power.stage != Starting || (terms.pool != nullptr && terms.pool->set->is_queued() && !power.is_made))
    return kForever;
  const Instant deadline = std::max(power.since, state.power->began) + terms.resume_timeout;
  if (state.now <= deadline) return deadline + 1;
  terms.pool != nullptr ? fail_to_boot(state, node) : fail_to_resume(state, node);
  return kForever;
}

Instant attend_on(State& state, Node& node) {
  const auto& terms = terms_of(state, node);
  if (terms.pool != nullptr && !check_vm(state, node)) return kForever;
  bool is_asked = terms.pool != nullptr && (node.record.future || is_beyond_budget(state, *terms.pool));
  Instant idle_since = state.power->began;
  for (const Node* host : with_mates(state, node)) {
    if (!host->jobs.empty()) return kForever;
    is_asked = is_asked || host->record.power.wants_down != PowerDown::No;
    idle_since = std::max({idle_since, host->last_busy_time, host->record.power.since});
  }
  if (is_asked) return power_down_in_turn(state, node);
  if (terms.excluded || terms.suspend_time >= kForever || node.record.future) return kForever;
  // Times are whole seconds, and no node goes early.
  if (const Instant due = idle_since + terms.suspend_time + 1; state.now < due) return due;
  const auto holds = [&](const std::string& name) { return is_in_state(state, node, name); };
  const bool is_needed =
      terms.is_spare && state.power->spares[terms.spares].up <= state.power->spares[terms.spares].wanted;
  const bool reboots = node.record.reboot != RebootStage::None;
  if (is_needed || reboots || std::ranges::any_of(state.power->excluded_states, holds))
    return state.now + std::clamp<Seconds>(terms.suspend_time, 1, 60);
  return power_down_in_turn(state, node);
}

Instant attend_stopping(State& state, Node& node) {
  const auto& terms = terms_of(state, node);
  if (terms.pool != nullptr) {
    if (state.now < terms.not_before) return terms.not_before;
    attend_vm(state, node);
    return kForever;
  }
  // The second in which it began may have been nearly over.
  const Instant done = node.record.power.since + terms.suspend_timeout + 1;
  if (state.now < done) return done;
  finish_power_down(state, node);
  return kForever;
}

}  // namespace

bool Rate::take(std::uint32_t per_minute, Instant now) {
  if (per_minute == 0) return true;
  const std::uint64_t passed = std::clamp<Seconds>(now - std::exchange(time_, now), 0, 60);
  debt_ -= std::min(debt_, passed * per_minute);
  if (debt_ + 60 > std::uint64_t{per_minute} * 60) return false;
  debt_ += 60;
  return true;
}

void nudge(State& state, NodeIndex index) {
  if (!std::exchange(state.power->terms[index].to_review, true)) state.power->to_review.push_back(index);
}

void review_soon(State& state, NodeIndex index) {
  state.power->terms[index].is_outdated = true;
  nudge(state, index);
}

std::vector<Node*> with_mates(State& state, Node& node) {
  const auto& terms = terms_of(state, node);
  const auto width = terms.pool != nullptr ? terms.pool->set->slice_hosts : 1;
  if (width == 1) return {&node};
  std::vector<Node*> hosts;
  hosts.reserve(width);
  for (const auto index : std::span(terms.pool->nodes).subspan(terms.position - terms.position % width, width))
    hosts.push_back(&state.nodes[index]);
  return hosts;
}

Instant attend(State& state, Node& node) {
  const Pool* pool = terms_of(state, node).pool;
  const auto stage = node.record.power.stage;
  if (pool != nullptr && !pool->record.stopped_by.empty() && (stage == On || stage == Starting))
    lose_machine(state, node);
  switch (node.record.power.stage) {
    case Off: return attend_off(state, node);
    case Starting: return attend_starting(state, node);
    case On: return attend_on(state, node);
    case Stopping: return attend_stopping(state, node);
  }
  return kForever;
}

void power_down(State& state, Node& node) {
  const bool is_vm = terms_of(state, node).pool != nullptr;
  if (!is_vm) call_program(state, PowerProgram::Suspend, node);
  for (Node* host : with_mates(state, node)) {
    auto& record = host->record;
    if (is_vm && (record.power.stage == Stopping || record.power.stage == Off)) continue;
    enter(state, *host, Stopping);
    record.power.wants_down = PowerDown::No;
    if (power_of(*state.config).idle_on_suspend && !record.power.wants_up && !is_in_good_order(*host)) {
      return_to_service(state, *host);
    } else if (is_vm && std::exchange(record.went_silent, false)) {
      record.down = false;
      if (!record.drain) set_reason(state, *host, "", {});
    }
    lift_hold(state, *host, kPowerHold);
    save_node(state, *host);
  }
}

void finish_power_down(State& state, Node& node) {
  auto& record = node.record;
  if (node.connected) state.effects.orders.push_back({record.name, Disconnect{}});
  node.connected = node.invalid_registration = false;
  node.superseded.clear();
  node.health = {};
  record.peer_port = 0;
  drop_numbered_orders(state, node);
  const bool is_vm = terms_of(state, node).pool != nullptr;
  if (is_vm) forget_vm(state, node);
  record.power = {.stage = Off, .since = state.now, .wants_up = record.power.wants_up};
  if (state.site.nodes[state.index_of(node)].state == InitialNodeState::Cloud) {
    record.address.clear();
    // What the files say of its place holds again.
    if (std::exchange(record.topology, std::nullopt)) state.config_outdated = true;
  }
  note_instance(state, node);
  lift_hold(state, node, kPowerHold);
  save_node(state, node);
}

void lose_machine(State& state, Node& node) {
  for (Node* host : with_mates(state, node)) {
    if (std::exchange(host->connected, false)) state.effects.orders.push_back({host->record.name, Disconnect{}});
  }
  for (Node* host : with_mates(state, node)) {
    take_back_jobs(state, *host);
    cast_off_jobs(state, *host);
  }
  power_down(state, node);
}

void note_leaving(State& state, Node& node, JobKey job) {
  state.power->ready_shares.erase(job);
  is_powered_on(node) ? nudge(state, state.index_of(node)) : review_soon(state, state.index_of(node));
  note_more_room(state);
}

void note_lost(State& state, Node& node) {
  if (terms_of(state, node).pool == nullptr || !is_powered_on(node)) return;
  node.record.went_silent = true;
  node.record.power.wants_down = PowerDown::Asap;
}

bool can_replace(const State& state, const Node& node) {
  if (!state.power) return false;
  const auto& power = power_of(*state.config);
  return terms_of(state, node).pool != nullptr || (!power.resume_program.empty() && !power.suspend_program.empty());
}

void replace_node(State& state, Node& node) {
  auto& power = node.record.power;
  if (power.stage == On) power.wants_down = PowerDown::Asap;
  power.wants_up = power.stage != Starting;
  power.parting = Parting::FaultyHost;
  save_node(state, node);
}

std::string_view bar_to_registering(const State& state, const Node& node, Instant daemon_start) {
  const auto& power = node.record.power;
  if (power.stage == On) return {};
  if (power.stage == Stopping) return "it is being powered down";
  if (terms_of(state, node).pool != nullptr) return power.is_made ? "" : "the controller has made no VM for it";
  // SuspendProgram may have left the daemon running.
  const bool is_the_last = node.daemon_start_time != 0 && daemon_start == node.daemon_start_time;
  const bool has_stayed = is_the_last || daemon_start < power.since - terms_of(state, node).suspend_timeout;
  const bool can_resume = !power_of(*state.config).resume_program.empty();
  return power.stage == Off && has_stayed && can_resume ? "it is powered down" : "";
}

void power_on(State& state, Node& node) {
  if (is_powered_on(node)) return;
  enter(state, node, On);
  node.record.power.wants_up = false;
  node.record.power.parting = Parting::Plain;
  if (state.power && terms_of(state, node).pool != nullptr) welcome_vm(state, node);
}

}  // namespace sluice::core
