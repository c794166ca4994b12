#include "render/node_state.h"

#include <algorithm>

#include "base/text.h"
#include "model/specialized.h"

namespace sluice::render {
namespace {

using Node = const NodeView&;

struct StateWords {
  std::string_view full;
  std::string_view compact;
};

// In BaseState's order.
constexpr StateWords kBaseWords[] = {{"unknown", "unk"},     {"down", "down"}, {"idle", "idle"},
                                     {"allocated", "alloc"}, {"mixed", "mix"}, {"future", "futr"}};

StateWords base_words(Node node) { return kBaseWords[static_cast<std::size_t>(base_state(node))]; }

bool is_cloud(Node node) { return node.config.state == InitialNodeState::Cloud; }
bool is_on(Node node) { return node.record.power.stage == PowerStage::On; }
bool is_powered_down(Node node) { return node.record.power.stage == PowerStage::Off; }
bool is_powering_down(Node node) { return node.record.power.stage == PowerStage::Stopping; }
bool wants_power_down(Node node) { return node.record.power.wants_down != PowerDown::No; }
bool wants_power_up(Node node) { return node.record.power.wants_up; }
bool awaits_reboot(Node node) { return node.record.reboot == RebootStage::Requested; }
// For a job, Slurm shows it as powering up instead.
bool is_rebooting(Node node) {
  return node.record.reboot == RebootStage::Issued && (node.allocated_cpus == 0 || node.completing);
}
bool shows_as_reboot(Node node) {
  return is_rebooting(node) || (awaits_reboot(node) && !is_busy(node) && !node.record.down);
}
bool is_powering_up(Node node) {
  return node.record.power.stage == PowerStage::Starting ||
         (node.record.reboot == RebootStage::Issued && !is_rebooting(node));
}
bool is_dynamic(Node node) { return !node.record.definition.empty(); }
bool is_silent(Node node) {
  return !node.responding && !node.record.future && !is_rebooting(node) && (is_on(node) || is_powering_up(node));
}

bool shows_as_maintenance(Node node) {
  return node.maintenance && !node.record.drain && !node.record.down && !is_busy(node);
}

StateWords words_of(Node node) {
  if (node.invalid_registration) return {"inval", "inval"};
  if (shows_as_maintenance(node)) return {"maint", "maint"};
  if (shows_as_reboot(node)) return {"reboot", "boot"};
  if (node.record.drain) return is_busy(node) ? StateWords{"draining", "drng"} : StateWords{"drained", "drain"};
  if (node.record.fail) return is_busy(node) ? StateWords{"failing", "failg"} : StateWords{"fail", "fail"};
  if (!node.reservation.empty() && base_state(node) == BaseState::Idle && !node.completing) return {"reserved", "resv"};
  if (!node.completing || node.record.down) return base_words(node);
  const bool full = base_state(node) == BaseState::Allocated && !is_silent(node);
  return full ? StateWords{"allocated+", "alloc+"} : StateWords{"completing", "comp"};
}

std::string with_suffix(std::string_view word, Node node) {
  if (node.maintenance && !shows_as_maintenance(node) && !node.invalid_registration)
    return std::string(word).append("$");
  if (is_rebooting(node)) return std::string(word).append("^");
  if (awaits_reboot(node) && !shows_as_reboot(node)) return std::string(word).append("@");
  if (is_powering_up(node)) return std::string(word).append("#");
  if (is_powering_down(node)) return std::string(word).append("%");
  if (is_powered_down(node)) return std::string(word).append("~");
  if (wants_power_down(node)) return std::string(word).append("!");
  return std::string(word).append(is_silent(node) && !node.invalid_registration ? "*" : "");
}

struct Condition {
  std::string_view names;
  bool (*holds)(Node);
};

// In the order in which scontrol shows them.
constexpr Condition kFlags[] = {
    {"CLOUD", is_cloud},
    {"COMPLETING", [](Node node) { return node.completing; }},
    {"DRAIN", [](Node node) { return node.record.drain; }},
    {"DYNAMIC_NORM", is_dynamic},
    {"FAIL", [](Node node) { return node.record.fail; }},
    {"INVALID_REG", [](Node node) { return node.invalid_registration; }},
    {"MAINTENANCE", [](Node node) { return node.maintenance; }},
    {"REBOOT_REQUESTED", awaits_reboot},
    {"REBOOT_ISSUED", is_rebooting},
    {"RESERVED", [](Node node) { return !node.reservation.empty(); }},
    {"POWER_DOWN", wants_power_down},
    {"POWER_UP", wants_power_up},
    {"POWERED_DOWN", is_powered_down},
    {"NOT_RESPONDING", is_silent},
    {"POWERING_UP", is_powering_up},
    {"POWERING_DOWN", is_powering_down},
};

template <BaseState State>
bool has_base(Node node) {
  return base_state(node) == State;
}

constexpr Condition kFilterStates[] = {
    {"allocated,alloc", [](Node node) { return node.allocated_cpus != 0; }},
    {"cloud", is_cloud},
    {"completing,comp", [](Node node) { return node.completing; }},
    {"down", has_base<BaseState::Down>},
    {"drain", [](Node node) { return node.record.drain; }},
    {"drained", [](Node node) { return node.record.drain && !is_busy(node); }},
    {"draining,drng", [](Node node) { return node.record.drain && is_busy(node); }},
    {"dynamic_norm", is_dynamic},
    {"fail", [](Node node) { return node.record.fail; }},
    {"failing,failg", [](Node node) { return node.record.fail && is_busy(node); }},
    {"future,futr", has_base<BaseState::Future>},
    {"idle", has_base<BaseState::Idle>},
    {"inval,invalid_reg", [](Node node) { return node.invalid_registration; }},
    {"maint", [](Node node) { return node.maintenance; }},
    {"mixed,mix", has_base<BaseState::Mixed>},
    {"no_respond,not_responding", is_silent},
    {"power_down", wants_power_down},
    {"power_up", wants_power_up},
    {"powered_down", is_powered_down},
    {"powering_down", is_powering_down},
    {"powering_up", is_powering_up},
    {"reboot,reboot_requested", awaits_reboot},
    {"reboot^,reboot_issued", is_rebooting},
    {"reserved,resv", [](Node node) { return !node.reservation.empty(); }},
    {"unknown,unk", has_base<BaseState::Unknown>},
    {"all", [](Node) { return true; }},
    // Slurm's other states, which no node is ever in.
    {"blocked,dynamic_future,npc,perfctrs,planned", [](Node) { return false; }},
};

const Condition* find_state(std::string_view word) {
  const auto* found = std::ranges::find_if(kFilterStates, [&](const auto& state) {
    return std::ranges::any_of(split(state.names), [&](auto name) { return iequals(name, word); });
  });
  return found == std::end(kFilterStates) ? nullptr : found;
}

}  // namespace

BaseState base_state(const NodeView& node) {
  if (node.record.future) return BaseState::Future;
  if (node.record.down || is_rebooting(node)) return BaseState::Down;
  if (node.allocated_cpus != 0)
    return node.allocated_cpus >= effective_cpus(node.config) ? BaseState::Allocated : BaseState::Mixed;
  return node.registered || is_cloud(node) || !is_on(node) ? BaseState::Idle : BaseState::Unknown;
}

bool is_busy(const NodeView& node) { return !node.record.down && (node.allocated_cpus != 0 || node.completing); }

bool is_out_of_service(const NodeView& node) {
  const auto& record = node.record;
  return record.down || record.drain || record.fail || record.future || node.invalid_registration ||
         is_rebooting(node) || base_state(node) == BaseState::Unknown;
}

std::string long_state(const NodeView& node) { return with_suffix(words_of(node).full, node); }
std::string compact_state(const NodeView& node) { return with_suffix(words_of(node).compact, node); }

std::string complete_state(const NodeView& node) {
  auto text = to_upper(base_words(node).full);
  for (const auto& flag : kFlags) {
    if (flag.holds(node)) text.append("+").append(flag.names);
  }
  return text;
}

int state_rank(const NodeView& node) {
  int rank = 0;
  for (const bool flag :
       {node.invalid_registration, is_rebooting(node), awaits_reboot(node), is_powering_down(node),
        wants_power_down(node), node.maintenance, is_powering_up(node), is_powered_down(node), node.record.fail,
        is_silent(node), node.completing, node.record.drain, !node.reservation.empty()}) {
    rank = rank * 2 + (flag ? 1 : 0);
  }
  return rank * static_cast<int>(std::size(kBaseWords)) + static_cast<int>(base_state(node));
}

Result<NodeStateFilter> NodeStateFilter::parse(std::string_view text) {
  NodeStateFilter filter;
  for (const auto alternative : split(text)) {
    auto& terms = filter.alternatives_.emplace_back();
    for (const auto word : split(alternative, "&+")) {
      const bool negated = word.starts_with('~');
      const auto* state = find_state(word.substr(negated ? 1 : 0));
      if (state == nullptr) return fail(std::string(word));
      terms.push_back({state->holds, negated});
      filter.asks_for_future_ |= !negated && state == find_state("future");
    }
  }
  return filter;
}

std::string NodeStateFilter::known_states() {
  std::vector<std::string> names;
  for (const auto& state : kFilterStates) names.emplace_back(state.names);
  return join(names);
}

bool NodeStateFilter::passes(const NodeView& node) const {
  return alternatives_.empty() || std::ranges::any_of(alternatives_, [&](const auto& terms) {
           return std::ranges::all_of(terms, [&](const Term& term) { return term.holds(node) != term.negated; });
         });
}

}  // namespace sluice::render
