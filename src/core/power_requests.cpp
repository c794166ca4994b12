// scontrol power, and what scontrol update says of a node's machine.
#include <algorithm>

#include "base/hostlist.h"
#include "core/cloud_state.h"
#include "core/events.h"
#include "core/holds.h"
#include "core/nodes.h"

namespace sluice::core {
namespace {

using PowerVerb = PowerChange::Verb;

constexpr std::pair<std::string_view, PowerVerb> kPowerVerbs[] = {{"POWER_UP", PowerVerb::Up},
                                                                  {"POWER_DOWN", PowerVerb::Down},
                                                                  {"POWER_DOWN_ASAP", PowerVerb::DownAsap},
                                                                  {"POWER_DOWN_FORCE", PowerVerb::DownForce}};

constexpr std::pair<std::string_view, std::vector<std::string> PowerChange::*> kLists[] = {
    {"InstanceId", &PowerChange::instance_ids},
    {"InstanceType", &PowerChange::instance_types},
    {"NodeAddr", &PowerChange::addresses},
    {"NodeHostname", &PowerChange::host_names},
};

Result<> check_means(const State& state, const PowerChange& change, bool needs_program) {
  const bool rises = change.verb == PowerVerb::Up;
  const auto& site = power_of(*state.config);
  if (!change.action.empty()) {
    const auto* action = find_power_action(*state.config, change.action);
    if (action == nullptr) return fail(format("there is no PowerAction {}", printable(change.action)));
    if (!needs_program) return fail("the nodes of a CloudNodeSet take no PowerAction");
    if (rises && action->on_node) return fail("a node that is off cannot run an action with Location=slurmd");
  } else if (needs_program && (rises ? site.resume_program : site.suspend_program).empty()) {
    return fail(format("slurm.conf has no {}Program", rises ? "Resume" : "Suspend"));
  }
  return {};
}

void ask_down(State& state, const Actor& actor, Node& node, PowerVerb verb) {
  auto& power = node.record.power;
  power.wants_up = false;
  if (verb == PowerVerb::DownForce) {
    cast_off_jobs(state, node);
    if (!is_in_good_order(node)) return_to_service(state, node);
  }
  if (power.stage == PowerStage::Stopping) return;
  power.wants_down = std::max(power.wants_down, verb == PowerVerb::Down ? PowerDown::WhenIdle : PowerDown::Asap);
  if (verb != PowerVerb::DownAsap) return;
  const auto reason = node.record.reason.empty() ? "Power down ASAP" : node.record.reason;
  put_hold(state, node, {std::string(kPowerHold), std::string(kPowerHold), reason, actor.identity, false});
}

}  // namespace

bool PowerChange::is_empty() const {
  return verb == PowerVerb::None && action.empty() &&
         std::ranges::all_of(kLists, [&](const auto& row) { return (this->*row.second).empty(); });
}

Result<bool> read_power_setting(const Setting& setting, PowerChange& change) {
  for (const auto& [name, verb] : kPowerVerbs) {
    if (!iequals(setting.key, "State") || !iequals(setting.value, name)) continue;
    change.verb = verb;
    return true;
  }
  for (const auto& [name, list] : kLists) {
    if (!iequals(setting.key, name)) continue;
    auto values = setting.value.empty() ? std::vector<std::string>(1) : expand_hostlist(setting.value);
    if (!values) return fail(format("{}: {}", name, describe(values.error())));
    change.*list = std::move(*values);
    return true;
  }
  if (iequals(setting.key, "Action")) change.action = setting.value;
  return iequals(setting.key, "Action");
}

Result<> check_power_change(const State& state, const PowerChange& change, const std::vector<NodeIndex>& nodes) {
  for (const auto& [name, list] : kLists) {
    if (const auto count = (change.*list).size(); count > 1 && count != nodes.size())
      return fail(format("{} has {} entries for {} nodes", name, count, nodes.size()));
  }
  if (change.verb == PowerVerb::None)
    return change.action.empty() ? Result<>() : fail("Action goes with a power request");
  std::uint32_t rising = 0;
  for (const auto index : nodes) {
    const Pool* pool = state.power ? state.power->terms[index].pool : nullptr;
    SLUICE_TRY(check_means(state, change, pool == nullptr));
    if (change.verb != PowerVerb::Up || state.power->terms[index].is_powered) continue;
    if (pool != nullptr && pool->reserve.room == 0) return fail(pool->reserve.cause);
    ++rising;
  }
  return rising <= room_to_power(state) ? Result<>() : fail("that would exceed max_powered_nodes");
}

void apply_power_change(State& state, const Actor& actor, Node& node, const PowerChange& change, std::size_t position) {
  auto& power = node.record.power;
  const auto take = [&](const std::vector<std::string>& values, std::string& field) {
    if (!values.empty()) field = values[std::min(position, values.size() - 1)];
  };
  take(change.instance_ids, power.instance_id);
  take(change.instance_types, power.instance_type);
  take(change.addresses, node.record.address);
  take(change.host_names, power.host_name);
  note_instance(state, node);
  if (change.verb == PowerVerb::None) return;
  power.action = change.action;
  if (change.verb != PowerVerb::Up) return ask_down(state, actor, node, change.verb);
  power.wants_down = PowerDown::No;
  power.wants_up = power.stage == PowerStage::Off || power.stage == PowerStage::Stopping;
  lift_hold(state, node, kPowerHold);
}

bool has_power_to_resume(const State& state, const Node& node) {
  return state.power && terms_of(state, node).pool == nullptr && node.record.power.stage == PowerStage::Stopping;
}

void resume_power(State& state, Node& node) {
  if (has_power_to_resume(state, node)) return finish_power_down(state, node);
  if (has_hold(node, kPowerHold)) node.record.power.wants_down = PowerDown::No;
}

}  // namespace sluice::core
