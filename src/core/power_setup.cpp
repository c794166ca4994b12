// What the files and scontrol say of power saving, worked out for each node.
#include <algorithm>

#include "base/hostlist.h"
#include "config/power_keys.h"
#include "core/cloud_state.h"
#include "core/configure.h"
#include "core/foresight.h"
#include "wire/codec.h"

namespace sluice::core {
namespace {

constexpr std::string_view kExclusionsName = "power/exclusions";
constexpr Seconds kVmSuspendTime = 300;
constexpr Seconds kVmResumeTimeout = 600;
constexpr Seconds kLongestProgram = Seconds{24} * 3600;

constexpr std::pair<std::string_view, std::string SuspendExclusions::*> kExclusionKeys[] = {
    {"SuspendExcNodes", &SuspendExclusions::nodes},
    {"SuspendExcParts", &SuspendExclusions::partitions},
    {"SuspendExcStates", &SuspendExclusions::states},
};

void set_exclusions(ClusterConfig& config, const SuspendExclusions& exclusions) {
  config::own_power(config).exclusions = exclusions;
  for (const auto& [key, member] : kExclusionKeys) {
    const auto shown = std::ranges::find(config.shown, key, &Setting::key);
    if (shown != config.shown.end()) shown->value = (exclusions.*member).empty() ? "(null)" : exclusions.*member;
  }
}

void save_exclusions(State& state, const ClusterConfig& config, const std::string& digest) {
  state.batch.named.push_back(
      {std::string(kExclusionsName), wire::encode(wire::StoredExclusions{digest, power_of(config).exclusions})});
}

// `verb` is "", "+" or "-".
Result<std::string> edit_list(const std::string& list, std::string_view verb, const std::string& value, bool of_nodes) {
  if (verb.empty()) return value;
  if (list.contains(':') || value.contains(':')) return fail("+= and -= cannot change a list that has a count");
  auto names = expand_hostlist(list);
  const auto changed = names ? expand_hostlist(value) : names;
  if (!changed) return fail(changed.error());
  std::set<std::string> named;
  for (const auto& name : *changed) named.insert(of_nodes ? name : to_lower(name));
  std::erase_if(*names, [&](const std::string& name) { return named.contains(of_nodes ? name : to_lower(name)); });
  if (verb == "+") names->insert(names->end(), changed->begin(), changed->end());
  if (!of_nodes) return join(*names);
  std::ranges::sort(*names, host_name_less);
  return fold_hostlist(*names);
}

// For each node, the highest that any of its partitions sets.
std::vector<std::optional<Seconds>> highest_of(const ClusterConfig& config,
                                               std::optional<Seconds> PartitionConfig::* key) {
  std::vector<std::optional<Seconds>> times(config.nodes.size());
  for (const auto& partition : config.partitions) {
    if (!(partition.*key)) continue;
    for (const auto node : partition.nodes) times[node] = std::max(times[node], partition.*key);
  }
  return times;
}

void set_times(Power& power, const ClusterConfig& config) {
  const auto& site = power_of(config);
  const auto suspend_times = highest_of(config, &PartitionConfig::suspend_time);
  const auto suspend_timeouts = highest_of(config, &PartitionConfig::suspend_timeout);
  const auto resume_timeouts = highest_of(config, &PartitionConfig::resume_timeout);
  const bool has_programs = !site.resume_program.empty() && !site.suspend_program.empty();
  power.program_timeout = std::max<Seconds>({site.resume_timeout, site.suspend_timeout, 1});
  for (NodeIndex index = 0; index < config.nodes.size(); ++index) {
    auto& terms = power.terms[index];
    const auto* set = terms.pool != nullptr ? terms.pool->set : nullptr;
    const Seconds usual = set != nullptr && site.suspend_time >= kForever ? kVmSuspendTime : site.suspend_time;
    terms.suspend_time = config.nodes[index].suspend_time.value_or(suspend_times[index].value_or(usual));
    if (set == nullptr ? !has_programs : is_static(terms)) terms.suspend_time = kForever;
    terms.suspend_timeout = suspend_timeouts[index].value_or(site.suspend_timeout);
    terms.resume_timeout = resume_timeouts[index].value_or(set != nullptr ? kVmResumeTimeout : site.resume_timeout);
    if (set != nullptr) terms.resume_timeout = set->resume_timeout.value_or(terms.resume_timeout);
    power.program_timeout =
        std::max({power.program_timeout, suspend_timeouts[index].value_or(0), resume_timeouts[index].value_or(0)});
  }
  power.program_timeout = std::min(power.program_timeout, kLongestProgram);
}

void exclude(Power& power, const ClusterConfig& config) {
  auto exclusions = config::read_exclusions(config, power_of(config).exclusions).value_or(config::Exclusions{});
  for (const auto node : exclusions.nodes) power.terms[node].excluded = true;
  for (const auto& [nodes, count] : exclusions.spares) {
    for (const auto node : nodes) power.terms[node].spares = power.spares.size();
    power.spares.push_back({count});
  }
  power.excluded_states = std::move(exclusions.states);
}

bool is_under_way(const Node& node) {
  return node.record.power.stage == PowerStage::Starting || node.record.power.stage == PowerStage::Stopping;
}

// For all that the last controller may not have got to.
void repeat_programs(State& state) {
  state.power = std::make_shared<Power>(Power{.began = state.now});
  for (const auto& node : state.nodes) {
    const auto program = node.record.power.stage == PowerStage::Starting ? PowerProgram::Resume : PowerProgram::Suspend;
    if (is_under_way(node)) state.power->programs[{program, ""}].push_back(node.record.name);
  }
  if (state.power->programs.empty()) state.batch.named.push_back({std::string(kProgramsOwed)});
}

}  // namespace

Seconds resume_timeout(const State& state, const Node& node) {
  if (state.power) return terms_of(state, node).resume_timeout;
  std::optional<Seconds> highest;
  for (const auto& partition : state.config->partitions) {
    if (partition.resume_timeout && std::ranges::binary_search(partition.nodes, state.index_of(node)))
      highest = std::max(highest, partition.resume_timeout);
  }
  return highest.value_or(power_of(*state.config).resume_timeout);
}

Seconds suspend_time(const State& state, const Node& node) {
  return state.power ? terms_of(state, node).suspend_time : kForever;
}

const Hardware& expected_hardware(const State& state, NodeIndex index) {
  const Pool* pool = state.power && !is_powered_on(state.nodes[index]) ? state.power->terms[index].pool : nullptr;
  return state.nodes[pool != nullptr ? pool->latest.value_or(index) : index].record.hardware;
}

Result<> restore_power(State& state, const std::vector<NamedRecord>& stored) {
  if (const auto found = std::ranges::find(stored, kExclusionsName, &NamedRecord::name); found != stored.end()) {
    const auto edited = wire::decode<wire::StoredExclusions>(found->bytes);
    if (!edited) return fail(edited.error());
    if (edited->config_digest == state.partition_edits.config_digest || power_of(state.site).keep_exclusions)
      set_exclusions(state.site, edited->exclusions);
  }
  if (std::ranges::count(stored, kProgramsOwed, &NamedRecord::name) != 0) repeat_programs(state);
  return restore_cloud(state, stored);
}

Result<> check_power_change(const State& state, const ClusterConfig& files) {
  return state.cloud ? check_project(*state.cloud, files) : Result<>();
}

void carry_over_power(State& state, ClusterConfig& files, const std::string& files_digest) {
  if (power_of(files).keep_exclusions) {
    set_exclusions(files, power_of(state.site).exclusions);
    save_exclusions(state, files, files_digest);
  } else {
    state.batch.named.push_back({std::string(kExclusionsName)});
  }
}

void foresee_power(const State& state, ClusterConfig& files) {
  if (power_of(files).keep_exclusions) set_exclusions(files, power_of(state.site).exclusions);
  if (state.cloud && files.cloud) shape_as_learnt(*state.cloud, files);
}

void prepare_power(State& state) {
  if (state.cloud) prepare_cloud(state);
}

void configure_power(State& state, ClusterConfig& config) {
  const auto& site = power_of(config);
  if (!state.power) {
    const bool has_means = !site.resume_program.empty() || !site.suspend_program.empty() || !site.actions.empty();
    if (!has_means && !config.cloud && std::ranges::none_of(state.nodes, is_under_way)) return;
    state.power = std::make_shared<Power>(Power{.began = state.now});
  }
  auto& power = *state.power;
  power.terms.assign(config.nodes.size(), {});
  power.spares.clear();
  power.to_review.clear();
  power.timers.clear();
  power.reserve = {};
  power.powered = 0;
  power.rooms_outdated = true;
  power.unbalanced.clear();
  power.parked.clear();
  configure_cloud(state, config);
  set_times(power, config);
  exclude(power, config);
  for (NodeIndex index = 0; index < config.nodes.size(); ++index) {
    if (power.terms[index].pool != nullptr) continue;
    const auto& record = state.nodes[index].record;
    // It must have a job before it can report its memory.
    if (config.nodes[index].memory == 0 && record.power.stage != PowerStage::On && !site.resume_program.empty())
      config.nodes[index].memory = 1;
  }
}

Result<> update_exclusions(State& state, const Actor& actor, const UpdateNodes& update) {
  if (!actor.admin) return fail(ErrorCode::InvalidUser);
  auto exclusions = power_of(state.site).exclusions;
  for (const auto& [key, value] : update.changes) {
    const auto name = std::string_view(key).substr(0, key.find_first_of("+-"));
    const auto* row = std::ranges::find_if(kExclusionKeys, [&](const auto& one) { return iequals(one.first, name); });
    if (row == std::end(kExclusionKeys) || key.size() > name.size() + 1)
      return fail(ErrorCode::NotSupported, printable(key));
    auto edited = edit_list(exclusions.*row->second, std::string_view(key).substr(name.size()), value,
                            row->second == &SuspendExclusions::nodes);
    if (!edited) return fail(edited.error());
    SuspendExclusions alone;
    alone.*row->second = key.ends_with('-') ? "" : value;
    const auto judged = config::read_exclusions(state.site, alone);
    if (!judged || !judged->unknown.empty()) return fail(judged ? judged->unknown : describe(judged.error()));
    exclusions.*row->second = std::move(*edited);
  }
  set_exclusions(state.site, exclusions);
  save_exclusions(state, state.site, state.partition_edits.config_digest);
  state.note("what is excluded from power saving was changed by {}", actor.identity.user);
  rebuild(state);
  return {};
}

}  // namespace sluice::core
