// When passive checks run, and what follows from the result of any check.
#include <algorithm>
#include <utility>

#include "core/healing.h"
#include "model/specialized.h"

namespace sluice::core {
namespace {

constexpr Seconds kAnswerSlack = 30;

bool is_passive_for(const State& state, const Check& check, const Node& node) {
  return check.kind == CheckKind::Passive && !check.suspended && applies(state, check, node);
}

bool has_marked(const Node& node, const Check& check) {
  const auto* finding = find_finding(node, check.name());
  return find_hold(node, owner_for(check)) != nullptr ||
         (finding != nullptr && finding->outcome == CheckOutcome::Failed && check.reaction != Reaction::None);
}

bool suits_state(const State& state, const Check& check, const Node& node) {
  const auto& states = check.states;
  if (node.jobs.empty()) return node.record.drain ? states.drained : states.idle;
  const auto index = state.index_of(node);
  return state.scheduler->load(index).cpus >= effective_cpus(state.config->nodes[index]) ? states.allocated
                                                                                         : states.mixed;
}

// A check of jobs that has marked a node would otherwise never see it again.
bool runs_by_the_clock(const State& state, const Check& check, const Node& node) {
  return (check.when.periodic && suits_state(state, check, node)) || (node.jobs.empty() && has_marked(node, check));
}

void order_awaited(State& state, Node& node) {
  auto& care = *node.care;
  auto commands = feature_queries(state, node);
  for (const auto& check : health_of(*state.config).checks) commands.push_back(check.command);
  std::erase_if(commands, [&](const auto& command) { return std::ranges::count(care.awaited, command.name) == 0; });
  care.awaited.clear();
  care.round_deadline = 0;
  for (const auto& command : commands) {
    care.awaited.push_back(command.name);
    // An earlier run may have to end first.
    care.round_deadline = std::max(care.round_deadline, state.now + 2 * command.timeout + kAnswerSlack);
  }
  order_checks(state, node, care.round, std::move(commands));
  save_care(state, node);
}

DistrustChecks distrusted_beside_jobs(const State& state) {
  DistrustChecks order;
  for (const auto& check : health_of(*state.config).checks) {
    if (check.when.before_job && is_distrusted(state, check)) order.names.push_back(check.name());
  }
  return order;
}

void count_failing(State& state, const Check& check, bool fails) {
  const bool was_distrusted = is_distrusted(state, check);
  auto& failing = state.healing->standings.at(check.name()).failing;
  fails ? ++failing : --failing;
  if (is_distrusted(state, check) == was_distrusted) return;
  state.note("check {} fails on {} nodes, so it is {}", check.name(), failing,
             was_distrusted ? "believed again" : "taken for broken");
  if (!check.when.before_job) return;
  const auto order = distrusted_beside_jobs(state);
  for (const auto& node : state.nodes) {
    if (node.connected) send_care(state, node, {order});
  }
}

void mark(State& state, Node& node, const Check& check, const std::string& message) {
  const auto lead = check.name() + ": ";
  auto& comment = node.record.comment;
  if (check.reaction == Reaction::Comment && comment.empty()) {
    comment = lead + message;
    save_care(state, node);
  }
  if (check.reaction != Reaction::Drain || is_distrusted(state, check)) return;
  const auto* hold = find_hold(node, owner_for(check));
  if (hold != nullptr && hold->machine == node.record.hardware.machine) return;
  put_hold(state, node, {owner_for(check), check.cause, lead + message});
}

void unmark(State& state, Node& node, const Check& check) {
  if (node.record.comment.starts_with(check.name() + ": ")) {
    node.record.comment.clear();
    save_care(state, node);
  }
  lift_hold(state, node, owner_for(check));
}

}  // namespace

std::string owner_for(const Check& check, std::string_view kind) { return std::string(kind) + check.name(); }

bool applies(const State& state, const Check& check, const Node& node) {
  return state.healing->standings.at(check.name()).applies[state.index_of(node)];
}

bool is_distrusted(const State& state, const Check& check) {
  const auto& standing = state.healing->standings.at(check.name());
  const auto most = check.max_failing.value_or(health_of(*state.config).max_failing);
  return check.reaction == Reaction::Drain && standing.failing > count_of(most, standing.nodes, kAlwaysBelieved);
}

const Finding* find_finding(const Node& node, std::string_view check) {
  if (!node.care) return nullptr;
  const auto found = std::ranges::find(node.care->findings, check, &Finding::check);
  return found == node.care->findings.end() ? nullptr : &*found;
}

Finding& finding_of(Node& node, const std::string& check) {
  auto& findings = care_of(node).findings;
  const auto found = std::ranges::find(findings, check, &Finding::check);
  return found != findings.end() ? *found : findings.emplace_back(Finding{check});
}

void judge(State& state, Node& node, const Check& check, const CheckResult& result) {
  using enum CheckOutcome;
  Finding& finding = finding_of(node, check.name());
  const auto outcome = result.outcome == None || result.outcome > Cancelled ? Error : result.outcome;
  const bool says_nothing = outcome == Skipped || outcome == Cancelled;
  if (says_nothing && (finding.outcome == Passed || finding.outcome == Failed)) return;
  if (outcome == Passed && result.beside_job && has_marked(node, check)) return;
  const auto before = std::exchange(finding.outcome, outcome);
  const auto message = one_line(result.message);
  finding.message = message;
  finding.time = state.now;
  finding.failures = outcome == Failed ? finding.failures + 1 : 0;
  const bool is_sure = result.round != 0 || result.beside_job || finding.failures >= check.failures;
  if (before != outcome) finding.since = state.now;
  if ((before == Failed) != (outcome == Failed)) count_failing(state, check, outcome == Failed);
  const bool is_routine =
      check.kind == CheckKind::Passive && before != Failed && before != Error && outcome != Failed && outcome != Error;
  if ((before != outcome && !is_routine) || check.kind == CheckKind::Active) {
    remember(state, node, CareEventKind::Check,
             format("check {}: {}{}{}", check.name(), outcome_name(outcome), message.empty() ? "" : ": ", message));
  }
  if (before != outcome || (outcome == Failed && finding.failures <= check.failures)) save_care(state, node);
  if (outcome == Failed && is_sure) mark(state, node, check, message);
  if (outcome == Passed) unmark(state, node, check);
}

void forget_findings(State& state, Node& node) {
  for (const auto& finding : std::exchange(node.care->findings, {})) {
    if (finding.outcome == CheckOutcome::Failed)
      count_failing(state, *health_of(*state.config).find_check(finding.check), false);
  }
}

void order_checks(State& state, const Node& node, std::uint64_t round, std::vector<CheckCommand> commands) {
  if (commands.empty()) return;
  RunChecks order{round, std::move(commands)};
  for (const auto& hold : node.care->holds) {
    if (hold.owner.starts_with(kCheckOwner)) order.holding.push_back(hold.owner.substr(kCheckOwner.size()));
  }
  send_care(state, node, {std::move(order)});
}

void begin_round(State& state, Node& node, bool booted, const Check* also) {
  auto& care = *node.care;
  const bool started =
      std::exchange(care.daemon_start_time, node.daemon_start_time) != node.daemon_start_time || booted;
  ++care.round;
  care.last_periodic = state.now;
  for (const auto& query : feature_queries(state, node)) care.awaited.push_back(query.name);
  for (const auto& check : health_of(*state.config).checks) {
    const bool at_start = check.when.start || (check.when.periodic && check.name() == kHealthCheckProgram);
    const bool runs =
        &check == also || (started && at_start) || (booted && check.when.boot) || runs_by_the_clock(state, check, node);
    if (runs && is_passive_for(state, check, node)) care.awaited.push_back(check.name());
  }
  order_awaited(state, node);
}

void greet_with_checks(State& state, Node& node, bool booted) {
  if (auto order = distrusted_beside_jobs(state); !order.names.empty()) send_care(state, node, {std::move(order)});
  if (booted || node.care->daemon_start_time != node.daemon_start_time) {
    begin_round(state, node, booted);
  } else if (!node.care->awaited.empty()) {
    order_awaited(state, node);
  }
}

void take_result(State& state, Node& node, const CheckResult& result) {
  auto& care = care_of(node);
  const auto* check = health_of(*state.config).find_check(result.name);
  // One of an earlier round may be from before a reboot.
  if (result.round != 0 && result.round != care.round) return;
  if (check != nullptr && is_passive_for(state, *check, node)) judge(state, node, *check, result);
  if (result.round == 0 || std::erase(care.awaited, result.name) == 0) return;
  if (result.name.starts_with(kHelperPrefix)) take_features(state, node, result);
  if (care.awaited.empty()) save_care(state, node);
}

Instant review_checks(State& state, Node& node) {
  auto& care = *node.care;
  if (!is_up(node) || !state.healing->checks_nodes) {
    if (node.connected && !state.healing->checks_nodes && !care.awaited.empty()) order_awaited(state, node);
    return kForever;
  }
  const bool features_unknown = !node.record.booted_features && !feature_queries(state, node).empty();
  if (care.daemon_start_time != node.daemon_start_time || (features_unknown && care.awaited.empty())) {
    begin_round(state, node, false);
  }
  if (!care.awaited.empty() && state.now < care.round_deadline) return care.round_deadline;
  for (const auto& name : std::vector(care.awaited)) {
    take_result(state, node, {name, care.round, CheckOutcome::Error, "the node did not answer"});
  }
  const auto last = std::exchange(care.last_periodic, state.now);
  Instant next = kForever;
  std::vector<CheckCommand> commands;
  for (const auto& check : health_of(*state.config).checks) {
    if (!is_passive_for(state, check, node) || !(check.when.periodic || has_marked(node, check))) continue;
    // All nodes at the same moments, which disturbs parallel jobs least.
    const auto offset = check.staggered ? check.interval * state.index_of(node) / std::ssize(state.nodes) : 0;
    const auto latest = state.now - (state.now + check.interval - offset) % check.interval;
    if (latest > last && runs_by_the_clock(state, check, node)) commands.push_back(check.command);
    next = std::min(next, latest + check.interval);
  }
  order_checks(state, node, 0, std::move(commands));
  return next;
}

}  // namespace sluice::core
