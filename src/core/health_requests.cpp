#include "core/health_requests.h"

#include <algorithm>
#include <numeric>

#include "base/overloaded.h"
#include "config/value.h"
#include "core/figure_listing.h"
#include "core/healing.h"
#include "core/mcs.h"
#include "core/node_figures.h"
#include "core/reboot.h"
#include "model/limits.h"

namespace sluice::core {
namespace {

constexpr std::size_t kNodesLookedAtPerPage = 4096;
constexpr std::size_t kHealthRowsPerPage = 128;

Result<std::vector<NodeIndex>> named_nodes(const State& state, const std::string& list) {
  auto nodes = resolve_nodes(*state.config, list);
  return nodes && !nodes->empty() ? std::move(nodes) : fail(ErrorCode::InvalidNodeName);
}

Result<> hold_nodes(State& state, const Actor& actor, const HoldNodes& request) {
  const auto cause = request.cause.empty() ? request.owner : request.cause;
  if (!config::is_valid_name(request.owner) || !config::is_valid_name(cause)) {
    return fail("an owner or a cause is a name of letters, digits and ._-+@");
  }
  if (trim(request.reason).empty()) return fail("a hold needs a reason");
  if (request.reason.size() > kMaxTextBytes) return fail(ErrorCode::TooLarge, "reason");
  const auto nodes = named_nodes(state, request.nodes);
  SLUICE_TRY(nodes);
  for (const auto index : *nodes) {
    if (holds_of(state.nodes[index]).size() < kMaxHolds) continue;
    return fail(ErrorCode::TooLarge, format("a node may have at most {} holds", kMaxHolds));
  }
  for (const auto index : *nodes) {
    put_hold(state, state.nodes[index], {request.owner, cause, request.reason, actor.identity, !request.cause.empty()});
  }
  return {};
}

Result<> lift_holds(State& state, const LiftHolds& request) {
  auto nodes = named_nodes(state, request.nodes);
  SLUICE_TRY(nodes);
  std::erase_if(*nodes, [&](NodeIndex index) { return !has_hold(state.nodes[index], request.owner); });
  if (nodes->empty())
    return fail(ErrorCode::NotFound, format("{} holds none of those nodes", printable(request.owner)));
  for (const auto index : *nodes) lift_hold(state, state.nodes[index], request.owner);
  return {};
}

Result<> run_check(State& state, const RunCheck& request) {
  const auto& settings = health_of(*state.config);
  const auto* check = settings.find_check(iequals(request.check, kHealthCheckProgram) ? std::string(kHealthCheckProgram)
                                                                                      : to_lower(request.check));
  if (check == nullptr) return fail(format("no check is called {}", printable(request.check)));
  const bool active = check->kind == CheckKind::Active;
  if (check->suspended) return fail(format("check {} is suspended", check->name()));
  if (active && request.nodes.empty()) {
    want_runs(state, *check, false);
    return {};
  }
  auto nodes = named_nodes(state, request.nodes.empty() ? "ALL" : request.nodes);
  SLUICE_TRY(nodes);
  std::erase_if(*nodes, [&](NodeIndex index) {
    return !applies(state, *check, state.nodes[index]) || !is_up(state.nodes[index]);
  });
  if (nodes->empty()) return fail(format("check {} is for none of those nodes, or none of them is up", check->name()));
  for (const auto index : *nodes) {
    Node& node = state.nodes[index];
    care_of(node);
    active ? want_run(state, node, *check, true) : order_checks(state, node, 0, {check->command});
  }
  return {};
}

bool needs_attention(const Node& node) {
  const auto& record = node.record;
  const auto is_bad = [](const Finding& finding) {
    return finding.outcome == CheckOutcome::Failed || finding.outcome == CheckOutcome::Error;
  };
  return record.drain || record.down || record.fail || record.reboot != RebootStage::None ||
         (node.care && std::ranges::any_of(node.care->findings, is_bad));
}

std::string cure_outlook(const State& state, const Node& node, const Treatment& treatment) {
  const auto cure = cure_name(treatment.cure);
  switch (treatment.stage) {
    case CureStage::Emptying: return format("its jobs are being ended for the cure {}", cure);
    case CureStage::Acting: return format("the cure {} is under way", cure);
    case CureStage::Verifying: return format("it is being checked after the cure {}", cure);
    case CureStage::GivenUp: return "healing has given up, so it needs a person";
    case CureStage::Waiting: break;
  }
  if (const auto obstacle = cure_obstacle(state, node); !obstacle.empty())
    return format("the cure {} waits: {}", cure, obstacle);
  return format("the cure {} begins in {} s", cure, std::max<Seconds>(cure_time(state, node) - state.now, 0));
}

std::string outlook_of(const State& state, const Node& node, const NodeCare& care) {
  const auto& record = node.record;
  if (care.treatment) return cure_outlook(state, node, *care.treatment);
  if (record.reboot == RebootStage::Issued) return "it is rebooting";
  if (record.reboot == RebootStage::Requested)
    return node.connected ? "it reboots once its jobs have ended" : "it reboots once it answers";
  if (record.power.stage != PowerStage::On)
    return record.power.stage == PowerStage::Starting ? "it is powering up" : "it is powered down";
  if (!node.connected)
    return record.incarnation.empty() ? "its daemon has never registered" : "its daemon does not answer";
  if (!care.awaited.empty()) return format("it takes no work until these have run: {}", join(care.awaited, ", "));
  const auto by_check = [&](const NodeHold& hold) { return check_behind(state, hold.owner) != nullptr; };
  if (record.down || record.fail || !std::ranges::all_of(care.holds, by_check))
    return "it stays out until somebody returns it";
  if (!care.holds.empty()) return "it returns once its checks pass";
  return "it is in service";
}

void add_checks(const State& state, bool with_commands, wire::HealthListing& page) {
  const auto& healing = *state.healing;
  const auto& settings = health_of(*state.config);
  page.time = state.now;
  page.rules = settings.rules;
  page.healing = static_cast<std::uint32_t>(healing.treated.size());
  page.max_healing = static_cast<std::uint32_t>(max_healing(state));
  for (const auto& check : settings.checks) {
    CheckView& view = page.checks.emplace_back(CheckView{check, healing.standings.at(check.name()).nodes});
    view.check.command.script.clear();
    // Arguments and variables may have a site's secrets.
    if (!with_commands) view.check.command = {.name = check.name(), .timeout = check.command.timeout};
    view.distrusted = is_distrusted(state, check);
    for (const auto& node : state.nodes) {
      const auto* finding = find_finding(node, check.name());
      const auto outcome = finding != nullptr ? finding->outcome : CheckOutcome::None;
      view.passing += outcome == CheckOutcome::Passed ? 1 : 0;
      view.failing += outcome == CheckOutcome::Failed ? 1 : 0;
      view.erring += outcome == CheckOutcome::Error ? 1 : 0;
    }
    const auto log = healing.logs.find(check.name());
    if (log == healing.logs.end()) continue;
    view.log = log->second;
    const auto next = next_scheduled_run(check, log->second);
    view.next_run = next < kForever ? next : 0;
  }
}

}  // namespace

Result<> care_for_nodes(State& state, const Actor& actor, const wire::CareVerb& verb) {
  if (!actor.admin) return fail(ErrorCode::AccessDenied);
  return std::visit(Overloaded{[&](const RebootNodes& request) { return reboot_nodes(state, actor, request); },
                               [&](const HoldNodes& request) { return hold_nodes(state, actor, request); },
                               [&](const LiftHolds& request) { return lift_holds(state, request); },
                               [&](const RunCheck& request) { return run_check(state, request); }},
                    verb.what);
}

HealthLister::HealthLister(const State& state, const Actor& actor, wire::HealthQuery query)
    : sight_(state, actor), sees_commands_(actor.admin), query_(std::move(query)), config_(state.config) {}

Result<HealthLister> HealthLister::begin(const State& state, const Actor& actor, const wire::HealthQuery& query) {
  const auto reader = query.for_metrics ? metrics_reader(*state.config, actor) : actor;
  SLUICE_TRY(reader);
  HealthLister lister(state, *reader, query);
  if (!lister.sight_.sees_node("")) return fail(ErrorCode::AccessDenied);
  if (query.nodes.empty()) {
    lister.nodes_.resize(state.nodes.size());
    std::iota(lister.nodes_.begin(), lister.nodes_.end(), 0);
    return lister;
  }
  auto nodes = named_nodes(state, query.nodes);
  SLUICE_TRY(nodes);
  lister.nodes_ = std::move(*nodes);
  return lister;
}

Result<bool> HealthLister::next_page(State& state, wire::HealthListing& page) {
  if (state.config != config_) return fail(ErrorCode::Unreachable);
  if (next_ == 0) add_checks(state, sees_commands_, page);
  const auto end = std::min(next_ + kNodesLookedAtPerPage, nodes_.size());
  for (; next_ < end && page.nodes.size() < kHealthRowsPerPage; ++next_) {
    const Node& node = state.nodes[nodes_[next_]];
    const bool has_past = query_.for_metrics && node.care && node.care->holds_put != 0;
    if (query_.nodes.empty() && !has_past && !needs_attention(node)) continue;
    if (sight_.hidden().nodes && !sight_.sees_node(label_of(state, node))) continue;
    auto care = node.care ? *node.care : NodeCare{};
    care.holds = holds_of(node);
    care.booting_job.reset();
    if (care.treatment) care.treatment->incarnation.clear();
    if (query_.nodes.empty()) care.history.clear();
    auto outlook = outlook_of(state, node, care);
    page.nodes.push_back({standing_of(state, node), node.record.hardware.machine, std::move(care), std::move(outlook)});
  }
  return next_ < nodes_.size();
}

std::shared_ptr<const wire::NodeChecks> checks_for(const State& state, NodeIndex node) {
  const auto& config = *state.config;
  if (health_of(config).checks.empty()) return nullptr;
  auto own = std::make_shared<wire::NodeChecks>();
  own->gpus = count_gres(config.gres_layouts[config.nodes[node].gres_layout], kGpu);
  for (const auto& check : health_of(config).checks) {
    const bool is_beside_jobs = check.when.before_job || check.when.after_job;
    if (is_beside_jobs && !check.suspended && applies(state, check, state.nodes[node])) own->checks.push_back(check);
  }
  return own;
}

}  // namespace sluice::core
