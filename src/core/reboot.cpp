#include "core/reboot.h"

#include <algorithm>
#include <utility>

#include "core/gates.h"
#include "core/healing.h"
#include "core/nodes.h"
#include "core/power.h"
#include "core/programs.h"
#include "model/limits.h"
#include "model/power.h"

namespace sluice::core {
namespace {

struct Means {
  std::vector<std::string> command;
  bool on_node = true;
  bool takes_name = false;
};

Means means_of(const ClusterConfig& config, const std::string& action_name) {
  const auto& settings = health_of(config);
  if (const auto* action = find_power_action(config, action_name.empty() ? settings.reboot_program : action_name)) {
    return {action->command, action->on_node, true};
  }
  if (!action_name.empty()) return {};
  return {split_copy(settings.reboot_program, " "), !settings.reboots_from_controller,
          settings.reboots_from_controller};
}

Reboot& reboot_of(const Node& node) { return *node.care->reboot; }  // NOLINT(bugprone-unchecked-optional-access)

void tell(State& state, Node& node, std::string text) { remember(state, node, CareEventKind::Reboot, std::move(text)); }

void run_from_controller(State& state, const Node& node, CheckCommand program) {
  program.arguments.insert(program.arguments.begin(), program.program);
  const auto on_end = [name = node.record.name, serial = reboot_of(node).serial](State& later,
                                                                                 const ProgramResult& result) {
    Node* same = later.find_node(name);
    if (same != nullptr && !result.succeeded()) take_answer(later, *same, {serial, result.explanation(), true});
  };
  run_program(state, {"RebootProgram",
                      {.command = std::move(program.arguments),
                       .variables = {format("PATH={}", kCheckPath)},
                       .timeout = program.timeout},
                      on_end});
}

// The controller's own program is run only when the reboot is issued, so that no restart repeats it.
void order_reboot(State& state, Node& node, bool is_repeat) {
  const auto& settings = health_of(*state.config);
  const Reboot& reboot = reboot_of(node);
  auto means = means_of(*state.config, reboot.action);
  RebootNode order{.serial = reboot.serial, .stops_daemon = settings.stops_daemon_on_reboot};
  const auto& waiting = node.care->booting_job;
  bool needs_boot = !reboot.for_job || (waiting && waiting->must_reboot);
  for (const auto& feature : reboot.features) {
    const auto& helpers = settings.features.helpers;
    const auto helper = std::ranges::find_if(helpers, [&](const FeatureHelper& one) {
      return one.serves(node.record.name) && std::ranges::count(one.features, feature) != 0;
    });
    const bool is_active =
        std::ranges::count(node.record.booted_features.value_or(std::vector<std::string>()), feature) != 0;
    needs_boot = needs_boot || (!is_active && (helper == helpers.end() || !helper->rebootless));
    if (helper == helpers.end()) continue;
    order.helpers.push_back(
        {.name = feature, .program = helper->program, .arguments = {feature}, .timeout = settings.features.exec_time});
  }
  if (!needs_boot) return send_care(state, node, {std::move(order)});
  if (means.command.empty()) return take_answer(state, node, {reboot.serial, "there is no RebootProgram"});
  if (means.takes_name) means.command.push_back(node.record.name);
  if (!reboot.features.empty()) means.command.push_back(join(reboot.features));
  order.program = {.name = "RebootProgram",
                   .program = means.command.front(),
                   .arguments = {means.command.begin() + 1, means.command.end()},
                   .timeout = reboot_timeout(state, node)};
  if (means.on_node) return send_care(state, node, {std::move(order)});
  if (!is_repeat) run_from_controller(state, node, *order.program);
}

void issue(State& state, Node& node) {
  Reboot& reboot = reboot_of(node);
  reboot.deadline = state.now + reboot_timeout(state, node);
  reboot.serial = state.counters.epoch << 32 | ++state.orders_numbered;
  node.record.reboot = RebootStage::Issued;
  tell(state, node, "reboot issued");
  follow_holds(state, node);
  save_care(state, node);
  order_reboot(state, node, false);
}

void go_down_for(State& state, Node& node, const std::string& reason, const Reboot& reboot) {
  node.record.down = true;
  // A cure may yet bring it back.
  node.record.went_silent = reboot.for_cure;
  set_reason(state, node, reason, {.uid = reboot.uid, .user = reboot.user});
}

void fail_reboot(State& state, Node& node, const std::string& why) {
  const Reboot reboot = reboot_of(node);
  const auto reason = node.record.reason.empty() ? why : format("{} : {}", node.record.reason, why);
  tell(state, node, why);
  drop_reboot(state, node);
  go_down_for(state, node, reason, reboot);
  const auto waiting = std::exchange(node.care->booting_job, std::nullopt);
  if (Job* job = waiting ? state.jobs.find(waiting->attempt) : nullptr;
      job != nullptr && is_closed(**job, Gate::Reboot)) {
    fail_launch(state, *job, {format("node {}: {}", node.record.name, why), JobState::BootFail});
  }
  evict_jobs(state, node);
  save_care(state, node);
}

void complete(State& state, Node& node) {
  const Reboot reboot = reboot_of(node);
  const auto reason = node.record.reason;
  tell(state, node, "reboot complete");
  drop_reboot(state, node);
  if (node.care->booting_job) node.care->booting_job->has_rebooted = true;
  if (reboot.next_state == NextState::Resume) return_to_service(state, node);
  if (reboot.next_state == NextState::Undrain || reboot.next_state == NextState::Down) {
    for (const auto owner : {kAdminOwner, kNodeOwner}) lift_hold(state, node, owner);
  }
  if (reboot.next_state == NextState::Down) go_down_for(state, node, reason + " : reboot complete", reboot);
  save_care(state, node);
}

bool is_ready(const State& state, const Node& node) {
  const Reboot& reboot = reboot_of(node);
  const bool is_clear = node.jobs.size() <= (reboot.for_job ? 1 : 0);
  return is_clear && (node.connected || !means_of(*state.config, reboot.action).on_node);
}

}  // namespace

std::string reboot_reason(const Node& node) {
  return reboot_of(node).reason.empty() ? "reboot requested" : reboot_of(node).reason;
}

std::string_view next_state_of(const Node& node) {
  const auto next = node.care && node.care->reboot ? reboot_of(node).next_state : NextState::Same;
  return next == NextState::Same ? "" : next == NextState::Down ? "DOWN" : "RESUME";
}

Seconds reboot_timeout(const State& state, const Node& node) {
  const bool changes_features = node.care->reboot && !reboot_of(node).features.empty();
  return std::max(resume_timeout(state, node), changes_features ? health_of(*state.config).features.boot_time : 0);
}

void request_reboot(State& state, Node& node, Reboot reboot) {
  const auto asker = reboot.for_job ? "a job" : reboot.for_cure ? "a cure" : reboot.user;
  tell(state, node,
       format("reboot requested by {}{}{}", asker, reboot.reason.empty() ? "" : ": ", printable(reboot.reason)));
  adopt_drain(state, node);
  node.care->reboot = std::move(reboot);
  node.record.reboot = RebootStage::Requested;
  follow_holds(state, node);
  save_care(state, node);
}

void drop_reboot(State& state, Node& node) {
  node.care->reboot.reset();
  node.record.reboot = RebootStage::None;
  lift_hold(state, node, kRebootOwner);
  follow_holds(state, node);
  save_care(state, node);
}

void cancel_reboot(State& state, Node& node) {
  tell(state, node, "reboot cancelled");
  drop_reboot(state, node);
}

Instant review_reboot(State& state, Node& node) {
  if (!node.care->reboot) return kForever;
  if (node.record.power.stage == PowerStage::Off) {
    complete(state, node);
  } else if (node.record.reboot != RebootStage::Issued) {
    if (node.record.power.stage == PowerStage::On && is_ready(state, node)) issue(state, node);
  } else if (state.now >= reboot_of(node).deadline) {
    fail_reboot(state, node, "reboot timed out");
  } else {
    // What a forced reboot has ended will never be reported.
    if (!node.connected && !reboot_of(node).for_job) evict_jobs(state, node);
    return reboot_of(node).deadline;
  }
  return kForever;
}

void greet_after_reboot(State& state, Node& node, bool booted) {
  if (!node.care->reboot) return;
  if (booted) return complete(state, node);
  if (node.record.reboot == RebootStage::Issued) order_reboot(state, node, true);
}

void take_answer(State& state, Node& node, const RebootAnswer& answer) {
  if (node.record.reboot != RebootStage::Issued || reboot_of(node).serial != answer.serial) return;
  if (answer.may_yet_reboot) {
    tell(state, node, one_line(answer.failure));
    save_care(state, node);
  } else if (!answer.failure.empty()) {
    fail_reboot(state, node, "reboot failed: " + one_line(answer.failure));
  } else if (reboot_of(node).for_job) {
    complete(state, node);
    begin_round(state, node, false);
  }
}

Result<> reboot_nodes(State& state, const Actor& actor, const RebootNodes& request) {
  if (!actor.admin) return fail(ErrorCode::AccessDenied);
  if (request.reason.size() > kMaxTextBytes) return fail(ErrorCode::TooLarge, "reason");
  if (means_of(*state.config, request.action).command.empty()) {
    return fail(request.action.empty() ? "RebootProgram isn't defined"
                                       : format("no PowerAction is called {}", printable(request.action)));
  }
  const auto indices = resolve_nodes(*state.config, request.nodes);
  if (!indices || indices->empty()) return fail(ErrorCode::InvalidNodeName);
  Reboot reboot{request.next_state, request.reason, actor.identity.user, actor.identity.uid, request.action};
  if (request.asap && reboot.reason.empty()) reboot.reason = "Reboot ASAP";
  if (request.asap && reboot.next_state == NextState::Same) reboot.next_state = NextState::Undrain;
  for (const auto index : *indices) {
    Node& node = state.nodes[index];
    auto& record = node.record;
    const bool goes_off = record.power.stage == PowerStage::Off || record.power.stage == PowerStage::Stopping ||
                          record.power.wants_down != PowerDown::No;
    if (record.future || (request.force && !is_powered_on(node)) ||
        (!request.force && (goes_off || record.reboot != RebootStage::None)))
      continue;
    request_reboot(state, node, reboot);
    if (request.asap) {
      put_hold(state, node,
               {std::string(kRebootOwner), std::string(kRebootOwner), reboot.reason, actor.identity, false});
    }
    if (!request.force) continue;
    resume_power(state, node);
    evict_jobs(state, node);
    issue(state, node);
  }
  return {};
}

}  // namespace sluice::core
