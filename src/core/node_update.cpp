#include "core/node_update.h"

#include <algorithm>
#include <array>

#include "config/topologies.h"
#include "core/holds.h"
#include "core/node_table.h"
#include "core/nodes.h"
#include "core/power.h"
#include "core/reboot.h"
#include "model/limits.h"

namespace sluice::core {
namespace {

enum class Verb { None, Down, Drain, Fail, Future, Resume, Idle, Undrain, NoResponse, CancelReboot };

constexpr auto kVerbs = std::to_array<std::pair<std::string_view, Verb>>({
    {"DOWN", Verb::Down},
    {"DRAIN", Verb::Drain},
    {"FAIL", Verb::Fail},
    {"FUTURE", Verb::Future},
    {"RESUME", Verb::Resume},
    {"IDLE", Verb::Idle},
    {"UNDRAIN", Verb::Undrain},
    {"NORESP", Verb::NoResponse},
    {"CANCEL_REBOOT", Verb::CancelReboot},
});

struct Change {
  Verb verb = Verb::None;
  std::optional<std::string> reason;
  std::optional<std::string> comment;
  std::optional<std::string> extra;
  std::optional<Seconds> resume_after;  // Negative: never.
  std::optional<std::uint32_t> weight;
  std::optional<std::string> topology;
  std::optional<std::vector<std::string>> features;
  std::optional<std::vector<std::string>> active_features;
  PowerChange power;
};

Result<> read_setting(const Setting& setting, Change& change) {
  const auto& [key, value] = setting;
  if (value.size() > kMaxTextBytes) return fail(ErrorCode::TooLarge, key);
  if (const auto taken = read_power_setting(setting, change.power); !taken || *taken)
    return taken ? Result<>() : fail(taken.error());
  const auto invalid = [&] { return fail(format("Invalid value {} for {}", printable(setting.value), setting.key)); };
  if (iequals(key, "State")) {
    const auto* verb = std::ranges::find_if(kVerbs, [&](const auto& row) { return iequals(row.first, setting.value); });
    if (verb == kVerbs.end()) return fail(ErrorCode::InvalidNodeState);
    change.verb = verb->second;
  } else if (iequals(key, "Reason")) {
    change.reason = value;
  } else if (iequals(key, "Comment")) {
    change.comment = value;
  } else if (iequals(key, "Extra")) {
    change.extra = value;
  } else if (iequals(key, "ResumeAfter")) {
    if (!(change.resume_after = parse_number<std::int32_t>(value))) return invalid();
  } else if (iequals(key, "Weight")) {
    if (!(change.weight = parse_number<std::uint32_t>(value))) return invalid();
  } else if (iequals(key, "AvailableFeatures") || iequals(key, "Features")) {
    change.features = split_copy(value);
  } else if (iequals(key, "Topology")) {
    change.topology = value;
  } else if (iequals(key, "ActiveFeatures")) {
    change.active_features = split_copy(value);
  } else {
    return fail(ErrorCode::NotSupported, format("a node's {} cannot be updated", printable(key)));
  }
  return {};
}

bool is_allowed(const Actor& actor, const Node& node, const Change& change) {
  if (actor.admin) return true;
  const auto& record = node.record;
  const bool lifts = change.verb == Verb::Resume || change.verb == Verb::Undrain;
  // ResumeAfter would lift the holds of others.
  const bool drains = change.verb == Verb::Drain && !record.fail && (!change.resume_after || !record.drain);
  return actor.confined_to_node == record.name && !change.weight && !change.features && !change.topology &&
         !change.active_features && change.power.is_empty() && !record.down &&
         (drains || (lifts && record.drained_from_itself));
}

Result<> check(const State& state, const Actor& actor, const Node& node, const Change& change) {
  if (!is_allowed(actor, node, change)) return fail(ErrorCode::InvalidUser);
  if ((change.verb == Verb::Resume || change.verb == Verb::Idle) && node.invalid_registration) {
    return fail(ErrorCode::InvalidNodeState, "the node has less than its definition says");
  }
  if (change.verb == Verb::CancelReboot && node.record.reboot != RebootStage::Requested) {
    return fail(ErrorCode::InvalidNodeTransition);
  }
  if (change.verb == Verb::Future && !node.jobs.empty()) return fail(ErrorCode::NodesBusy);
  const auto& available = change.features ? *change.features : state.config->nodes[state.index_of(node)].features;
  return change.active_features ? check_active_features(state, available, *change.active_features) : Result<>();
}

Result<> check_topology(ClusterConfig config, std::vector<NodeIndex> nodes, const std::string& topology) {
  std::ranges::sort(nodes);
  for (const auto node : nodes) config.nodes[node].topology = topology;
  return config::move_nodes(config, nodes);
}

bool has_nothing_to_resume(const NodeRecord& record, const Change& change) {
  return change.verb == Verb::Resume && !record.down && !record.drain && !record.fail && !record.future &&
         record.reboot == RebootStage::None;
}

void apply_verb(State& state, const Actor& actor, Node& node, const Change& change) {
  auto& record = node.record;
  const Verb verb = change.verb;
  if (verb == Verb::Drain) {
    record.fail = false;
    drain_by_hand(state, node, actor, change.reason.value_or(""));
  }
  if (!actor.admin) return verb == Verb::Drain ? void() : lift_hold(state, node, kNodeOwner);
  if (verb != Verb::None) record.resume_time = 0;
  if (change.reason && verb == Verb::None) reword_hold(state, node, actor, *change.reason);
  // A node that is in service has no reason.
  const bool may_have_reason = verb != Verb::None || record.down || record.drain || record.fail ||
                               !record.reason.empty() || !change.power.is_empty();
  if (change.reason && may_have_reason && (verb != Verb::Drain || record.down)) {
    set_reason(state, node, *change.reason, actor.identity);
  }
  switch (verb) {
    case Verb::None:
    case Verb::Drain: break;
    case Verb::CancelReboot: cancel_reboot(state, node); break;
    case Verb::Down:
      record.down = true;
      record.went_silent = false;
      evict_jobs(state, node);
      break;
    case Verb::Fail:
      record.fail = true;
      lift_hold(state, node, kAdminOwner);
      break;
    case Verb::Future: record.future = true; break;
    case Verb::Resume:
    case Verb::Idle:
      resume_power(state, node);
      if (record.reboot != RebootStage::None) cancel_reboot(state, node);
      return_to_service(state, node);
      break;
    case Verb::Undrain:
      lift_all_holds(state, node);
      if (!record.down) set_reason(state, node, "", {});
      break;
    case Verb::NoResponse:
      state.effects.orders.push_back({record.name, Disconnect{}});
      node_disconnected(state, node);
      break;
  }
}

void apply(State& state, const Actor& actor, Node& node, const Change& change, std::size_t position) {
  auto& record = node.record;
  apply_verb(state, actor, node, change);
  if (change.resume_after) record.resume_time = *change.resume_after < 0 ? 0 : state.now + *change.resume_after;
  if (change.comment) record.comment = *change.comment;
  if (change.extra) record.extra = *change.extra;
  apply_power_change(state, actor, node, change.power, position);
  if (change.weight) record.weight = change.weight;
  if (change.features) record.features = change.features;
  if (change.topology) record.topology = change.topology;
  const bool activates = change.active_features && record.booted_features;
  if (activates) record.booted_features = change.active_features;
  if (change.weight || change.features || change.topology || activates) state.config_outdated = true;
  save_node(state, node);
}

}  // namespace

Result<> update_nodes(State& state, const Actor& actor, const UpdateNodes& update) {
  if (update.verb == NodeVerb::Create) return create_nodes(state, actor, update);
  if (update.verb == NodeVerb::Delete) return delete_nodes(state, actor, update);
  if (update.verb == NodeVerb::ExcludeFromSuspend) return update_exclusions(state, actor, update);
  if (!actor.admin && actor.confined_to_node.empty()) return fail(ErrorCode::InvalidUser);
  Change change;
  std::string summary;
  for (const auto& setting : update.changes) {
    SLUICE_TRY(read_setting(setting, change));
    summary += format(" {}={}", setting.key, setting.value);
  }
  if ((change.verb == Verb::Down || change.verb == Verb::Drain || change.verb == Verb::Fail) &&
      change.reason.value_or("").empty()) {
    return fail("You must specify a reason when DOWNING or DRAINING a node. Request denied");
  }
  const auto indices = resolve_nodes(*state.config, update.nodes);
  if (!indices || indices->empty()) return fail(ErrorCode::InvalidNodeName);
  for (const auto index : *indices) SLUICE_TRY(check(state, actor, state.nodes[index], change));
  SLUICE_TRY(check_power_change(state, change.power, *indices));
  if (change.topology) SLUICE_TRY(check_topology(*state.config, *indices, *change.topology));
  // Administrators resume a whole range of which only some nodes are out; the rest make it an error, as in Slurm.
  std::size_t changed = 0;
  for (const auto index : *indices) {
    if (has_nothing_to_resume(state.nodes[index].record, change) && !has_power_to_resume(state, state.nodes[index]))
      continue;
    if (changed++ == 0) state.note("node {} updated by {}:{}", update.nodes, actor.identity.user, summary);
    apply(state, actor, state.nodes[index], change, changed - 1);
  }
  return changed == indices->size() ? Result<>() : fail(ErrorCode::InvalidNodeTransition);
}

}  // namespace sluice::core
