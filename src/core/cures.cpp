// Healing: a hold's cause picks a list of cures, and the node is checked after each.
#include <algorithm>
#include <utility>

#include "core/healing.h"
#include "core/nodes.h"
#include "core/power.h"
#include "core/programs.h"

namespace sluice::core {
namespace {

constexpr std::string_view kSilenceOwner = "silence";

// Only where the site has a cure for it. Else being down says it all.
void follow_silence(State& state, Node& node) {
  const auto& record = node.record;
  const auto& treatment = node.care->treatment;
  if (treatment && takes_slot(*treatment)) return;
  const bool is_silent = record.down && record.went_silent && !node.connected && record.power.stage == PowerStage::On;
  if (is_silent && health_of(*state.config).find_rule(kSilenceCause) != nullptr) {
    put_hold(state, node, {std::string(kSilenceOwner), std::string(kSilenceCause), "Not responding"});
  } else if (find_hold(node, kSilenceOwner) != nullptr && node.care->awaited.empty()) {
    lift_hold(state, node, kSilenceOwner);
  }
}

class Healer {
 public:
  Healer(State& state, Node& node)
      : state_(state), node_(node), care_(*node.care), settings_(health_of(*state.config)) {}

  Instant review() {
    if (care_.treatment) {
      const auto* hold = find_hold(node_, treatment().owner);
      if (hold == nullptr || hold->cause != treatment().cause || settings_.find_rule(hold->cause) == nullptr) end();
    }
    if (!care_.treatment && !begin()) return kForever;
    switch (treatment().stage) {
      case CureStage::Waiting: return wait();
      case CureStage::Emptying: return act();
      case CureStage::Acting: return await_return();
      case CureStage::Verifying: return verify();
      case CureStage::GivenUp: break;
    }
    return kForever;
  }

 private:
  Treatment& treatment() { return *care_.treatment; }  // NOLINT(bugprone-unchecked-optional-access)
  const CureRule& rule() { return *settings_.find_rule(treatment().cause); }
  void tell(const std::string& text) { remember(state_, node_, CareEventKind::Cure, text); }

  Instant enter(CureStage stage) {
    treatment().stage = stage;
    treatment().since = state_.now;
    auto& treated = state_.healing->treated;
    if (takes_slot(treatment())) {
      treated.insert(state_.index_of(node_));
    } else {
      treated.erase(state_.index_of(node_));
    }
    save_care(state_, node_);
    return kForever;
  }

  bool begin() {
    const auto has_cure = [&](const NodeHold& hold) { return settings_.find_rule(hold.cause) != nullptr; };
    const auto hold = std::ranges::find_if(care_.holds, has_cure);
    if (hold == care_.holds.end()) return false;
    care_.treatment = Treatment{hold->owner, hold->cause, node_.record.hardware.machine};
    const auto past = std::ranges::find(care_.past_faults, hold->cause, &PastFault::cause);
    const bool is_back = past != care_.past_faults.end() && past->machine == treatment().machine &&
                         state_.now < past->time + rule().memory;
    if (is_back) tell(format("the fault {} is back on this machine", hold->cause));
    prepare(is_back ? past->next_step : 0);
    return true;
  }

  Instant prepare(std::uint32_t step) {
    treatment().step = step;
    if (step >= rule().cures.size()) return give_up("no cure is left");
    treatment().cure = rule().cures[step];
    return enter(CureStage::Waiting);
  }

  Instant give_up(std::string_view why) {
    tell(format("{}, so it waits for a person", why));
    return enter(CureStage::GivenUp);
  }

  Instant fail_step(std::string_view why) {
    tell(format("the cure {} failed: {}", cure_name(treatment().cure), why));
    call_off_reboot();
    return prepare(treatment().step + 1);
  }

  void call_off_reboot() {
    if (care_.reboot && care_.reboot->for_cure && node_.record.reboot == RebootStage::Requested)
      drop_reboot(state_, node_);
  }

  void end() {
    const Treatment ended = treatment();
    const bool has_acted = ended.stage == CureStage::Acting || ended.stage == CureStage::Verifying;
    if (ended.stage == CureStage::Verifying) {
      ++care_.cures_worked;
      tell(format("the cure {} worked", cure_name(ended.cure)));
    }
    // After a person has stepped in, it starts from the first cure again.
    if (has_acted || (ended.step > 0 && ended.stage != CureStage::GivenUp)) {
      std::erase_if(care_.past_faults, [&](const PastFault& past) { return past.cause == ended.cause; });
      care_.past_faults.push_back({ended.cause, ended.machine, ended.step + (has_acted ? 1 : 0), state_.now});
    }
    call_off_reboot();
    care_.treatment.reset();
    state_.healing->treated.erase(state_.index_of(node_));
    save_care(state_, node_);
  }

  Instant wait() {
    if (const auto time = cure_time(state_, node_); state_.now < time) return time;
    if (!cure_obstacle(state_, node_).empty()) return state_.now + kCarePause;
    ++care_.cures_tried;
    tell(format("trying the cure {} for {}", cure_name(treatment().cure), treatment().cause));
    if (rule().requeues_jobs) evict_jobs(state_, node_);
    return enter(CureStage::Emptying);
  }

  Instant act() {
    const Cure cure = treatment().cure;
    if (cure == Cure::Drain) return give_up("it stays drained");
    if (!node_.jobs.empty() && (cure == Cure::Reboot || cure == Cure::Replace)) return kForever;
    treatment().incarnation = node_.record.incarnation;
    if (cure == Cure::Check || cure == Cure::Return) return begin_verifying();
    if (cure == Cure::Reboot && !care_.reboot) {
      request_reboot(state_, node_, {.user = "root", .for_cure = true});
    } else if (cure == Cure::Replace && !replace()) {
      return fail_step("neither a provider nor ReplaceProgram can replace it");
    }
    return enter(CureStage::Acting);
  }

  bool replace() {
    if (settings_.replace_program.empty()) {
      if (!can_replace(state_, node_)) return false;
      replace_node(state_, node_);
      return true;
    }
    run_program_surely(state_, "ReplaceProgram",
                       {.command = {settings_.replace_program, node_.record.name},
                        .variables = {format("PATH={}", kCheckPath), "SLUICE_CAUSE=" + treatment().cause,
                                      "SLUICE_REASON=" + find_hold(node_, treatment().owner)->reason,
                                      "SLUICE_MACHINE=" + node_.record.hardware.machine},
                        .timeout = settings_.replace_timeout});
    return true;
  }

  Instant await_return() {
    auto& record = node_.record;
    // Whatever comes up after that is as new as a provider can make it.
    if (!is_powered_on(node_) && !std::exchange(treatment().incarnation, {}).empty()) save_care(state_, node_);
    if (record.incarnation != treatment().incarnation && is_up(node_)) {
      if (record.went_silent) record.down = record.went_silent = false;
      return begin_verifying();
    }
    const bool reboots = treatment().cure == Cure::Reboot;
    if (reboots && record.reboot == RebootStage::Issued) return kForever;
    const auto deadline = treatment().since + (reboots ? reboot_timeout(state_, node_) : settings_.replace_timeout);
    if (state_.now < deadline && (!reboots || care_.reboot)) return deadline;
    return fail_step(reboots ? "the node did not reboot" : "no machine took its place in time");
  }

  Instant begin_verifying() {
    const auto* check = check_behind(state_, treatment().owner);
    if (treatment().cure == Cure::Return) {
      lift_hold(state_, node_, std::string(treatment().owner));
    } else if (!is_up(node_)) {
      return fail_step("the node does not answer");
    } else if (check != nullptr && check->kind == CheckKind::Active) {
      want_run(state_, node_, *check, true);
    } else {
      begin_round(state_, node_, false, check);
    }
    return enter(CureStage::Verifying);
  }

  Instant verify() {
    const auto* check = check_behind(state_, treatment().owner);
    if (!care_.awaited.empty() || (check != nullptr && is_due(node_, *check))) {
      const auto patience = settings_.replace_timeout + (check != nullptr ? 3 * check->command.timeout : 0);
      return state_.now < treatment().since + patience ? treatment().since + patience : give_up("it was never checked");
    }
    if (check == nullptr) {
      lift_hold(state_, node_, std::string(treatment().owner));
      return kForever;
    }
    const auto* finding = find_finding(node_, check->name());
    if (finding == nullptr || finding->outcome != CheckOutcome::Failed) return give_up("its check cannot judge it");
    return fail_step(format("check {} still fails", check->name()));
  }

  State& state_;
  Node& node_;
  NodeCare& care_;
  const HealthSettings& settings_;
};

}  // namespace

bool takes_slot(const Treatment& treatment) {
  return treatment.stage != CureStage::Waiting && treatment.stage != CureStage::GivenUp;
}

std::size_t max_healing(const State& state) {
  return count_of(health_of(*state.config).max_healing, state.nodes.size(), 1);
}

Instant cure_time(const State& state, const Node& node) {
  const auto& treatment = node.care->treatment;
  const auto* rule = treatment ? health_of(*state.config).find_rule(treatment->cause) : nullptr;
  const auto* hold = rule != nullptr ? find_hold(node, treatment->owner) : nullptr;
  if (hold == nullptr) return 0;
  const bool only_waits = treatment->cure == Cure::Check || treatment->cure == Cure::Return;
  return (only_waits ? treatment->since : hold->since) + rule->wait;
}

std::string cure_obstacle(const State& state, const Node& node) {
  const auto& healing = *state.healing;
  const auto& settings = health_of(*state.config);
  const auto& treatment = node.care->treatment;
  const auto* rule = treatment ? settings.find_rule(treatment->cause) : nullptr;
  if (rule == nullptr) return {};
  const auto& record = node.record;
  if (!healing.exempt.empty() && healing.exempt[state.index_of(node)]) return "the node is among ExemptNodes";
  const auto* by_hand = find_hold(node, kAdminOwner);
  if ((by_hand != nullptr && by_hand->cause == kAdminOwner) || record.fail || (record.down && !record.went_silent)) {
    return "an administrator has taken the node out";
  }
  if (const auto* check = check_behind(state, treatment->owner)) {
    if (is_distrusted(state, *check)) return format("check {} fails on too many nodes to be believed", check->name());
    const auto* finding = find_finding(node, check->name());
    const bool fails = finding != nullptr && finding->outcome == CheckOutcome::Failed;
    if (!fails && !record.down) return format("check {} has not found the fault again", check->name());
  } else if (const auto alike = healing.holds_by_cause.find(to_lower(treatment->cause));
             alike != healing.holds_by_cause.end() &&
             alike->second > count_of(settings.max_failing, state.nodes.size(), kAlwaysBelieved)) {
    return format("{} nodes have this fault, so it may not be theirs", alike->second);
  }
  const bool disrupts = treatment->cure == Cure::Reboot || treatment->cure == Cure::Replace;
  if (disrupts && !rule->requeues_jobs && !node.jobs.empty()) return "its jobs have yet to end";
  if (healing.treated.size() < max_healing(state)) return {};
  return format("MaxHealing allows {} at a time", max_healing(state));
}

Instant review_cure(State& state, Node& node) {
  follow_silence(state, node);
  return Healer(state, node).review();
}

}  // namespace sluice::core
