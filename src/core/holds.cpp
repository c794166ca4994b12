#include "core/holds.h"

#include <algorithm>
#include <utility>

#include "config/value.h"
#include "core/healing.h"
#include "core/nodes.h"

namespace sluice::core {
namespace {

// The one whose reason the node shows. Nothing hides an administrator's.
NodeHold* foremost(std::vector<NodeHold>& holds) {
  const auto rank = [](const NodeHold& hold) { return hold.owner == kAdminOwner ? 0 : hold.cause == "gate" ? 2 : 1; };
  return holds.empty() ? nullptr : &*std::ranges::min_element(holds, {}, rank);
}

void erase_hold(State& state, std::vector<NodeHold>& holds, std::vector<NodeHold>::iterator hold) {
  const auto count = state.healing->holds_by_cause.find(to_lower(hold->cause));
  if (count != state.healing->holds_by_cause.end() && --count->second == 0) state.healing->holds_by_cause.erase(count);
  holds.erase(hold);
}

std::string cause_in(const State& state, std::string_view reason) {
  if (reason.starts_with('[') && reason.contains(']')) {
    const auto named = split_once(reason.substr(1), ']').before;
    if (config::is_valid_name(named) && health_of(*state.config).find_rule(named) != nullptr) return std::string(named);
  }
  for (const auto& rule : health_of(*state.config).rules) {
    if (!rule.reason.empty() && istarts_with(reason, rule.reason)) return rule.cause;
  }
  return {};
}

}  // namespace

const NodeHold* find_hold(const Node& node, std::string_view owner) {
  if (!node.care) return nullptr;
  const auto found = std::ranges::find(node.care->holds, owner, &NodeHold::owner);
  return found == node.care->holds.end() ? nullptr : &*found;
}

bool has_hold(const Node& node, std::string_view owner) {
  return std::ranges::count(holds_of(node), owner, &NodeHold::owner) != 0;
}

std::vector<NodeHold> holds_of(const Node& node) {
  const auto& record = node.record;
  if (node.care && !node.care->holds.empty()) return node.care->holds;
  if (!record.drain) return {};
  const std::string owner(record.drained_from_itself ? kNodeOwner : kAdminOwner);
  return {{owner, owner, record.reason, record.reason_user, record.reason_uid, record.reason_time}};
}

std::vector<NodeHold>& adopt_drain(State& state, Node& node) {
  auto& holds = care_of(node).holds;
  if (!holds.empty()) return holds;
  holds = holds_of(node);
  for (const auto& hold : holds) ++state.healing->holds_by_cause[hold.cause];
  return holds;
}

const Check* check_behind(const State& state, std::string_view owner) {
  if (!owner.starts_with(kCheckOwner) && !owner.starts_with(kGateOwner)) return nullptr;
  return health_of(*state.config).find_check(owner.substr(owner.find(':') + 1));
}

bool follow_holds(State& state, Node& node) {
  auto& record = node.record;
  const auto& reboot = care_of(node).reboot;
  const NodeHold* hold = foremost(node.care->holds);
  const bool changed = std::exchange(record.drain, hold != nullptr) != (hold != nullptr);
  record.drained_from_itself = find_hold(node, kNodeOwner) != nullptr;
  if ((record.down || record.fail) && !record.reason.empty()) return changed;
  auto reason = hold != nullptr ? hold->reason : "";
  Owner by = hold != nullptr ? Owner{.uid = hold->uid, .user = hold->user} : Owner{};
  if (reboot && !reboot->for_job) {
    if (hold == nullptr || !reboot->reason.empty()) {
      reason = reboot_reason(node);
      by = {.uid = reboot->uid, .user = reboot->user};
    }
    if (record.reboot == RebootStage::Issued) reason += " : reboot issued";
  }
  if (reason == record.reason) return changed;
  set_reason(state, node, std::move(reason), by);
  if (hold != nullptr && !reboot) record.reason_time = hold->since;
  return true;
}

void put_hold(State& state, Node& node, HoldRequest request) {
  auto& holds = adopt_drain(state, node);
  NodeHold hold{std::move(request.owner),
                std::move(request.cause),
                std::move(request.reason),
                request.by.user,
                request.by.uid,
                state.now,
                request.of_machine ? node.record.hardware.machine : ""};
  if (const auto former = std::ranges::find(holds, hold.owner, &NodeHold::owner); former == holds.end()) {
    ++node.care->holds_put;
  } else if (former->cause == hold.cause && former->reason == hold.reason && former->machine == hold.machine) {
    return;
  } else {
    // New words for the same fault must not put off its cure.
    if (former->cause == hold.cause && hold.owner != kAdminOwner) hold.since = former->since;
    erase_hold(state, holds, former);
  }
  remember(state, node, CareEventKind::Held, format("held by {}: {}", hold.owner, printable(hold.reason)));
  ++state.healing->holds_by_cause[to_lower(hold.cause)];
  const auto place = std::ranges::upper_bound(holds, hold.since, {}, &NodeHold::since);
  holds.insert(place, std::move(hold));
  follow_holds(state, node);
  save_care(state, node);
}

void lift_hold(State& state, Node& node, std::string_view owner) {
  if (!has_hold(node, owner)) return;
  auto& holds = adopt_drain(state, node);
  remember(state, node, CareEventKind::Lifted, format("the hold of {} was lifted", owner));
  erase_hold(state, holds, std::ranges::find(holds, owner, &NodeHold::owner));
  follow_holds(state, node);
  save_care(state, node);
}

void lift_all_holds(State& state, Node& node) {
  node.record.drain = node.record.drained_from_itself = false;
  if (!node.care) return;
  auto& holds = node.care->holds;
  if (!holds.empty()) remember(state, node, CareEventKind::Lifted, "every hold was lifted");
  while (!holds.empty()) erase_hold(state, holds, holds.begin());
  node.care->past_faults.clear();
  state.healing->unsaved_nodes.insert(node.record.name);
}

void drain_by_hand(State& state, Node& node, const Actor& actor, const std::string& reason) {
  const std::string owner(actor.admin ? kAdminOwner : kNodeOwner);
  const auto cause = cause_in(state, reason);
  put_hold(state, node, {owner, cause.empty() ? owner : cause, reason, actor.identity, !cause.empty() || !actor.admin});
}

void reword_hold(State& state, Node& node, const Actor& actor, const std::string& reason) {
  NodeHold* hold = node.care && !node.record.down ? foremost(node.care->holds) : nullptr;
  if (hold == nullptr) return;
  hold->reason = reason;
  hold->user = actor.identity.user;
  hold->uid = actor.identity.uid;
  state.healing->unsaved_nodes.insert(node.record.name);
}

void lift_outdated_holds(State& state, Node& node) {
  const bool is_checked = is_up(node) && node.care->awaited.empty();
  for (const auto& hold : std::vector(node.care->holds)) {
    const bool of_former_machine = !hold.machine.empty() && hold.machine != node.record.hardware.machine;
    const bool is_gate = hold.owner.starts_with(kGateOwner);
    if (is_gate || hold.owner.starts_with(kCheckOwner)) {
      const auto* check = check_behind(state, hold.owner);
      const bool stands = check != nullptr && applies(state, *check, node) && check->reaction == Reaction::Drain &&
                          (!is_gate || (check->gates && !check->suspended));
      if (!stands) lift_hold(state, node, hold.owner);
    } else if (of_former_machine && is_checked) {
      lift_hold(state, node, hold.owner);
    }
  }
}

}  // namespace sluice::core
