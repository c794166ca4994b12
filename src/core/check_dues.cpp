// Which nodes are due for an active check, and the gates that wait for one.
#include <algorithm>

#include "core/healing.h"
#include "model/cron_schedule.h"

namespace sluice::core {

bool is_in_service(const Node& node) {
  const auto& record = node.record;
  return is_up(node) && !is_withheld(node) && !record.drain && !record.down && !record.fail;
}

// Unless it insists, a check keeps off a node that anything but checks has taken out.
bool may_visit(const Node& node, bool insists) {
  const auto of_checks = [](const NodeHold& hold) {
    return hold.owner.starts_with(kCheckOwner) || hold.owner.starts_with(kGateOwner);
  };
  const auto& record = node.record;
  return is_up(node) && !is_withheld(node) && !node.invalid_registration && !record.down && !record.fail &&
         (insists || std::ranges::all_of(holds_of(node), of_checks));
}

bool is_due(const Node& node, const Check& check) {
  const auto* finding = find_finding(node, check.name());
  return finding != nullptr && finding->due != 0;
}

void want_run(State& state, Node& node, const Check& check, bool insists) {
  Finding& finding = finding_of(node, check.name());
  if (finding.due != 0 && (finding.insists || !insists)) return;
  finding.due = state.now;
  finding.insists = insists;
  save_care(state, node);
}

void want_runs(State& state, const Check& check, bool insists) {
  std::vector<Node*> nodes;
  for (auto& node : state.nodes) {
    if (check.once && is_due(node, check)) return;
    if (applies(state, check, node) && may_visit(node, insists && !check.once)) nodes.push_back(&node);
  }
  if (check.once) {
    std::ranges::stable_partition(nodes, [](const Node* node) { return node->jobs.empty(); });
    nodes.resize(nodes.size() < check.nodes_per_job ? 0 : check.nodes_per_job);
  }
  for (Node* node : nodes) want_run(state, *node, check, insists);
}

void gate_newcomer(State& state, Node& node, bool joined, bool booted) {
  for (const auto& check : health_of(*state.config).checks) {
    if (check.kind != CheckKind::Active || check.once || check.suspended || !applies(state, check, node)) continue;
    const bool is_occasion = (joined && check.when.join) || (booted && check.when.boot);
    const auto gate = owner_for(check, kGateOwner);
    if (is_occasion && check.gates) {
      put_hold(state, node,
               {.owner = gate, .cause = "gate", .reason = "waits for check " + check.name(), .of_machine = false});
    }
    const bool is_held = find_hold(node, gate) != nullptr || find_hold(node, owner_for(check)) != nullptr;
    const auto* finding = find_finding(node, check.name());
    const bool has_failed = finding != nullptr && finding->outcome == CheckOutcome::Failed;
    if (is_occasion || (is_held && !has_failed)) want_run(state, node, check, false);
  }
}

void review_due_runs(State& state, Node& node) {
  for (const auto& check : health_of(*state.config).checks) {
    if (check.kind != CheckKind::Active || !applies(state, check, node)) continue;
    const bool is_new = check.when.join && !check.once && find_finding(node, check.name()) == nullptr;
    if (is_new && !check.suspended && node.connected) want_run(state, node, check, false);
    if (is_due(node, check)) state.healing->jobs_wake_time = state.now;
  }
}

Instant next_scheduled_run(const Check& check, const CheckLog& log) {
  if (check.schedule.empty() || check.suspended || log.scheduled_until == 0) return kForever;
  const auto times = CronSchedule::parse(check.schedule);
  return times ? times->next_after(log.scheduled_until).value_or(kForever) : kForever;
}

}  // namespace sluice::core
