#include "config/power_keys.h"

#include <algorithm>
#include <array>

#include "base/hostlist.h"

namespace sluice::config {
namespace {

constexpr std::string_view kStates =
    "CLOUD|DOWN|DRAIN|DYNAMIC_FUTURE|DYNAMIC_NORM|FAIL|INVALID_REG|MAINTENANCE|NOT_RESPONDING|PLANNED|RESERVED";

constexpr auto kActionKeys = std::to_array<Key<PowerActionLine>>({
    {"Location", choice("slurmctld slurmd"), "slurmctld", does("Whether it runs on the controller, or on each node."),
     set<&PowerActionLine::on_node>},
    {"Program", kText, "", does("Its path, and any arguments."), set<&PowerActionLine::program>},
});

// At the commas outside brackets.
std::vector<std::string_view> pieces_of(std::string_view list) {
  std::vector<std::string_view> pieces;
  std::size_t start = 0;
  bool in_brackets = false;
  for (std::size_t at = 0; at <= list.size(); ++at) {
    if (at < list.size() && (list[at] == '[' || list[at] == ']')) in_brackets = list[at] == '[';
    if (at < list.size() && (in_brackets || list[at] != ',')) continue;
    if (at > start) pieces.push_back(list.substr(start, at - start));
    start = at + 1;
  }
  return pieces;
}

Result<> read_excluded_nodes(const ClusterConfig& config, std::string_view piece, Exclusions& exclusions) {
  const auto [list, count_text] = split_once(piece, ':');
  const auto count = parse_number<std::uint32_t>(count_text.value_or("0"));
  const auto names = expand_hostlist(list);
  if (!count || !names) return fail(format("SuspendExcNodes: expected NODES or NODES:COUNT, not '{}'", excerpt(piece)));
  auto& nodes = count_text ? exclusions.spares.emplace_back(std::vector<NodeIndex>(), *count).nodes : exclusions.nodes;
  for (const auto& name : *names) {
    if (const auto found = resolve_nodes(config, name)) {
      nodes.insert(nodes.end(), found->begin(), found->end());
    } else if (exclusions.unknown.empty()) {
      exclusions.unknown = format("SuspendExcNodes: there is no node {}", excerpt(name));
    }
  }
  return {};
}

}  // namespace

PowerSettings& own_power(ClusterConfig& config) {
  auto own = std::make_shared<PowerSettings>(power_of(config));
  config.power = own;
  return *own;
}

void store_power_parameters(ClusterConfig& config, const Value& value) {
  auto& power = own_power(config);
  power.idle_on_suspend = value.has("idle_on_node_suspend");
  power.registers_addresses = value.has("cloud_reg_addrs");
  if (const Flag* flag = value.find("max_powered_nodes")) power.max_powered_nodes = flag->number;
  if (const Flag* flag = value.find("power_save_min_interval")) power.least_interval = flag->number;
  if (const Flag* flag = value.find("node_reg_mem_percent")) power.least_memory_percent = flag->number;
}

void store_power_scheduling(ClusterConfig& config, const Value& value) {
  auto& power = own_power(config);
  power.always_requeue = value.has("requeue_on_resume_failure");
  power.batch_waits_for_all = value.has("sbatch_wait_nodes");
  power.salloc_waits_for_all = value.has("salloc_wait_nodes");
}

void store_power_reconfiguring(ClusterConfig& config, const Value& value) {
  own_power(config).keep_exclusions = value.has("KeepPowerSaveSettings");
}

Keys<PowerActionLine> power_action_keys() { return kActionKeys; }

void add_power_action(Statement statement, ClusterConfig& config, Report& report) {
  const Entry& head = statement.front();
  PowerActionLine line;
  apply_entries(power_action_keys(), "a power action", statement.subspan(1), line, report);
  PowerAction action{head.value, line.on_node, split_copy(line.program, " \t")};
  const std::string_view fault = !is_valid_name(action.name)                         ? "that cannot name an action"
                                 : find_power_action(config, action.name) != nullptr ? "another action has that name"
                                 : action.command.empty()                            ? "it needs a Program"
                                                                                     : "";
  if (!fault.empty()) return report.error(head.place, format("PowerAction={}: {}", excerpt(head.value), fault));
  own_power(config).actions.push_back(std::move(action));
}

void check_power(const ClusterConfig& config, Report& report) {
  const auto& power = power_of(config);
  for (const auto* name : {&power.resume_program, &power.resume_fail_program}) {
    if (const auto* action = find_power_action(config, *name); action != nullptr && action->on_node)
      report.error({}, format("PowerAction={} has Location=slurmd, where nodes that are off cannot run it", *name));
  }
  for (const auto* name : {&power.resume_program, &power.resume_fail_program, &power.suspend_program}) {
    if (!name->empty() && !name->contains('/') && find_power_action(config, *name) == nullptr)
      report.error({}, format("'{}' is neither the path of a program nor a PowerAction", excerpt(*name)));
  }
  if (power.suspend_time < kForever && (power.resume_program.empty() || power.suspend_program.empty()) && !config.cloud)
    report.warning({}, "SuspendTime has no effect without both SuspendProgram and ResumeProgram");
  const auto exclusions = read_exclusions(config, power.exclusions);
  if (!exclusions) return report.error({}, exclusions.error().detail);
  if (!exclusions->unknown.empty()) report.warning({}, exclusions->unknown);
}

Result<Exclusions> read_exclusions(const ClusterConfig& config, const SuspendExclusions& typed) {
  Exclusions exclusions{.states = split_copy(to_upper(typed.states))};
  for (const auto piece : pieces_of(typed.nodes)) SLUICE_TRY(read_excluded_nodes(config, piece, exclusions));
  for (const auto name : split(typed.partitions)) {
    if (const auto* partition = find_partition(config, name)) {
      exclusions.nodes.insert(exclusions.nodes.end(), partition->nodes.begin(), partition->nodes.end());
    } else if (exclusions.unknown.empty()) {
      exclusions.unknown = format("SuspendExcParts: there is no partition {}", excerpt(name));
    }
  }
  for (const auto& state : exclusions.states) {
    if (!has_name(kStates, state))
      return fail(format("SuspendExcStates: expected some of {}, not '{}'", kStates, excerpt(state)));
  }
  return exclusions;
}

}  // namespace sluice::config
