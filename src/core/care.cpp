#include "core/care.h"

#include <algorithm>
#include <utility>

#include "base/overloaded.h"
#include "config/value.h"
#include "core/healing.h"
#include "core/nodes.h"
#include "core/power.h"
#include "wire/codec.h"

namespace sluice::core {
namespace {

constexpr std::string_view kNodeKind = "care";
constexpr std::string_view kLogKind = "check";
constexpr std::size_t kMaxEvents = 50;

void set_timer(Healing& healing, NodeIndex node, Instant time) {
  healing.timers.erase({std::exchange(healing.wake_times[node], time), node});
  if (time < kForever) healing.timers.emplace(time, node);
}

void review_care(State& state, Node& node) {
  care_of(node);
  lift_outdated_holds(state, node);
  if ((!node.care->holds.empty() || node.care->reboot) && follow_holds(state, node)) save_node(state, node);
  review_booting_job(state, node);
  review_due_runs(state, node);
  const auto time = std::min({review_reboot(state, node), review_checks(state, node), review_cure(state, node)});
  // A change has asked for another review already.
  const auto index = state.index_of(node);
  set_timer(*state.healing, index, std::min(state.healing->wake_times[index], std::max(time, state.now + 1)));
}

void count_care(State& state, Node& node) {
  auto& healing = *state.healing;
  auto& care = *node.care;
  const auto& settings = health_of(*state.config);
  const auto is_gone = [&](const Finding& finding) {
    const auto* check = settings.find_check(finding.check);
    return check == nullptr || !applies(state, *check, node);
  };
  if (std::erase_if(care.findings, is_gone) != 0) healing.unsaved_nodes.insert(node.record.name);
  for (const auto& finding : care.findings) {
    if (finding.outcome == CheckOutcome::Failed) ++healing.standings[finding.check].failing;
  }
  for (const auto& hold : care.holds) ++healing.holds_by_cause[to_lower(hold.cause)];
  if (care.treatment && takes_slot(*care.treatment)) healing.treated.insert(state.index_of(node));
}

void take_hold(State& state, Node& node, const HoldAsked& asked) {
  const bool is_its_own =
      config::is_valid_name(asked.owner) && asked.owner != kAdminOwner && asked.owner != kRebootOwner;
  if (care_of(node).holds.size() >= kMaxHolds) return;
  put_hold(state, node,
           {is_its_own ? asked.owner : std::string(kNodeOwner),
            config::is_valid_name(asked.cause) ? asked.cause : std::string(kNodeOwner), one_line(asked.reason)});
}

}  // namespace

NodeCare& care_of(Node& node) {
  if (!node.care) node.care = std::make_shared<NodeCare>();
  return *node.care;
}

void save_care(State& state, Node& node) {
  state.healing->unsaved_nodes.insert(node.record.name);
  save_node(state, node);
}

void remember(State& state, Node& node, CareEventKind kind, std::string text) {
  auto& history = care_of(node).history;
  state.note("node {}: {}", node.record.name, text);
  if (history.size() >= kMaxEvents) history.erase(history.begin());
  history.push_back({state.now, kind, std::move(text)});
}

void send_care(State& state, const Node& node, CareInstruction instruction) {
  state.effects.orders.push_back(
      {node.record.name, CareOrder{std::make_shared<CareInstruction>(std::move(instruction))}});
}

bool is_up(const Node& node) {
  return node.connected && node.record.power.stage == PowerStage::On && node.record.reboot != RebootStage::Issued;
}

std::size_t count_of(NodeQuantity quantity, std::size_t nodes, std::size_t least) {
  return std::max(quantity.of(nodes), quantity.is_percentage && quantity.number != 0 ? least : 0);
}

std::string one_line(std::string_view text) { return printable(trim(text.substr(0, kMaxCheckMessageBytes))); }

Result<> restore_care(State& state, const std::vector<NamedRecord>& stored) {
  state.healing = std::make_shared<Healing>();
  for (const auto& [name, bytes] : stored) {
    const auto [kind, key] = split_once(name, '/');
    if (kind == kLogKind && key) {
      auto log = wire::decode<CheckLog>(bytes);
      SLUICE_TRY(log);
      state.healing->logs.emplace(*key, std::move(*log));
    } else if (const auto index = kind == kNodeKind && key ? find_node(state.site, *key) : std::nullopt) {
      auto care = wire::decode<NodeCare>(bytes);
      SLUICE_TRY(care);
      care_of(state.nodes[*index]) = std::move(*care);
    } else if (kind == kNodeKind) {
      state.batch.named.push_back({name});
    }
  }
  return {};
}

void configure_care(State& state) {
  const auto& config = *state.config;
  const auto& settings = health_of(config);
  auto& healing = *state.healing;
  healing = {.checks_nodes = !settings.checks.empty() || !settings.features.helpers.empty(),
             .logs = std::move(healing.logs),
             .wake_times = std::vector(config.nodes.size(), kForever),
             .unsaved_nodes = std::move(healing.unsaved_nodes),
             .unsaved_logs = std::move(healing.unsaved_logs)};
  for (const auto& check : settings.checks) {
    auto& standing = healing.standings[check.name()];
    standing.applies = nodes_of(config, check);
    standing.nodes = std::count(standing.applies.begin(), standing.applies.end(), true);
    if (check.kind == CheckKind::Active) healing.logs[check.name()];
  }
  if (!healing.logs.empty()) healing.jobs_wake_time = state.now;
  if (!settings.exempt_nodes.empty()) healing.exempt = nodes_of(config, Check{.nodes = settings.exempt_nodes});
  for (auto& node : state.nodes) {
    if (node.care) count_care(state, node);
  }
}

void store_care(State& state) {
  auto& healing = *state.healing;
  for (const auto& name : std::exchange(healing.unsaved_nodes, {})) {
    const Node* node = state.find_node(name);
    state.batch.named.push_back(
        {format("{}/{}", kNodeKind, name), node != nullptr && node->care ? wire::encode(*node->care) : ""});
  }
  for (const auto& name : std::exchange(healing.unsaved_logs, {})) {
    const auto log = healing.logs.find(name);
    state.batch.named.push_back(
        {format("{}/{}", kLogKind, name), log != healing.logs.end() ? wire::encode(log->second) : ""});
  }
}

void forget_care(State& state, const Node& node) {
  if (node.care) state.healing->unsaved_nodes.insert(node.record.name);
}

void nudge_care(State& state, const Node& node) {
  auto& healing = *state.healing;
  const bool has_use = node.care || (node.connected ? healing.checks_nodes : node.record.went_silent);
  if (has_use && state.index_of(node) < healing.wake_times.size()) set_timer(healing, state.index_of(node), 0);
}

bool advance_care(State& state) {
  auto& healing = *state.healing;
  if (!healing.timers.empty() && healing.timers.begin()->first <= state.now) {
    const auto index = healing.timers.begin()->second;
    set_timer(healing, index, kForever);
    review_care(state, state.nodes[index]);
    return true;
  }
  if (std::max(healing.jobs_wake_time, healing.jobs_rest_until) > state.now) return false;
  healing.jobs_wake_time = kForever;
  const auto time = review_check_jobs(state);
  healing.jobs_wake_time = std::min(healing.jobs_wake_time, time);
  return true;
}

Instant next_care_time(const State& state) {
  const auto& healing = *state.healing;
  return std::min(healing.timers.empty() ? kForever : std::max(healing.timers.begin()->first, state.now),
                  std::max(healing.jobs_wake_time, healing.jobs_rest_until));
}

bool is_withheld(const Node& node) {
  // One that is off will never answer its checks, and gets new ones when it comes up.
  return node.record.reboot == RebootStage::Issued ||
         (node.care && ((is_powered_on(node) && !node.care->awaited.empty()) || node.care->booting_job));
}

void care_for_arrival(State& state, Node& node, const FormerSelf& before) {
  if (!node.care && !state.healing->checks_nodes) return;
  const auto& record = node.record;
  const bool replaced = !before.machine.empty() && before.machine != record.hardware.machine;
  const bool booted = replaced || before.incarnation != record.incarnation;
  care_of(node);
  if (replaced) {
    remember(state, node, CareEventKind::Machine,
             format("machine {} took the place of {}", one_line(record.hardware.machine), one_line(before.machine)));
    forget_findings(state, node);
    save_care(state, node);
  }
  greet_after_reboot(state, node, booted);
  gate_newcomer(state, node, replaced || before.incarnation.empty(), booted);
  greet_with_checks(state, node, booted);
}

void node_reports(State& state, Node& node, const CareReport& report) {
  std::visit(Overloaded{[&](const HoldAsked& asked) { take_hold(state, node, asked); },
                        [&](const CheckResult& result) { take_result(state, node, result); },
                        [&](const RebootAnswer& answer) { take_answer(state, node, answer); }},
             report.news->what);
  send_care(state, node, {CareNoted{report.serial}});
}

}  // namespace sluice::core
