#include "config/cluster_stores.h"

#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.h"
#include "config/device_keys.h"
#include "config/hook_keys.h"
#include "config/plugin_files.h"
#include "config/power_keys.h"
#include "config/queue_policy.h"
#include "model/gather_interval.h"
#include "model/health.h"
#include "model/mcs.h"
#include "model/rest.h"

namespace sluice::config {
namespace {

constexpr std::array<std::pair<std::string_view, int>, 10> kLimits{{
    {"AS", RLIMIT_AS},
    {"CORE", RLIMIT_CORE},
    {"CPU", RLIMIT_CPU},
    {"DATA", RLIMIT_DATA},
    {"FSIZE", RLIMIT_FSIZE},
    {"MEMLOCK", RLIMIT_MEMLOCK},
    {"NOFILE", RLIMIT_NOFILE},
    {"NPROC", RLIMIT_NPROC},
    {"RSS", RLIMIT_RSS},
    {"STACK", RLIMIT_STACK},
}};

constexpr std::array<std::pair<std::string_view, Consumable>, 3> kUnits{{
    {"CR_CPU", Consumable::Cpu},
    {"CR_CORE", Consumable::Core},
    {"CR_SOCKET", Consumable::Socket},
}};

void propagate_limits(ClusterConfig& config, const Value& value, bool those_named) {
  config.node.propagated_limits.clear();
  for (const auto& [name, limit] : kLimits) {
    if ((value.has(name) || value.has("ALL")) == those_named) config.node.propagated_limits.push_back(limit);
  }
}

// For the keys that give one part of a controller, unless SlurmctldHost does.
void fill_in(ClusterConfig& config, std::size_t place, std::string ControllerHost::* part, const Value& value) {
  auto& hosts = config.daemons.controllers;
  if (hosts.size() <= place) hosts.resize(place + 1);
  if ((hosts[place].*part).empty()) hosts[place].*part = value.text;
}

}  // namespace

void store_accounting_flags(ClusterConfig& config, const Value& value) {
  config.keep_scripts = value.has("job_script");
  config.keep_environments = value.has("job_env");
}

void store_enforcement(ClusterConfig& config, const Value& value) {
  auto& settings = config.accounting;
  const auto has = [&](std::string_view word) { return value.has(word) || value.has("all"); };
  settings.enforce_safely = has("safe");
  settings.enforce_limits = has("limits") || settings.enforce_safely;
  settings.enforce_qos = has("qos");
  settings.enforce_wckeys = has("wckeys");
  settings.enforce_associations =
      has("associations") || settings.enforce_limits || settings.enforce_qos || settings.enforce_wckeys;
  settings.track_wckeys = settings.track_wckeys || settings.enforce_wckeys;
  settings.record_jobs = !value.has("nojobs");
  settings.record_steps = settings.record_jobs && !value.has("nosteps");
}

void store_storage_type(ClusterConfig& config, const Value& value) {
  config.accounting.declared = value.text == "accounting_storage/slurmdbd";
}

void store_tracked_tres(ClusterConfig& config, const Value& value) {
  auto& tracked = config.accounting.tracked;
  for (const auto name : split(value.text)) {
    const auto tres = parse_tres(name);
    if (tres && std::ranges::count(standard_tres(), *tres) + std::ranges::count(tracked, *tres) == 0) {
      tracked.push_back(*tres);
    }
  }
  track_gpu_use(config);
}

void store_wckey_tracking(ClusterConfig& config, const Value& value) {
  config.accounting.track_wckeys = value.number != 0 || config.accounting.enforce_wckeys;
}

void store_cluster_name(ClusterConfig& config, const Value& value) { config.node.cluster_name = to_lower(value.text); }

void store_communication(ClusterConfig& config, const Value& value) {
  config.daemons.listen_on_own_address =
      std::ranges::any_of(split(value.text), [](auto word) { return iequals(word, "NoCtldInAddrAny"); });
}

void store_controller(ClusterConfig& config, const Value& value) {
  auto& hosts = config.daemons.controllers;
  auto& added = hosts.empty() || !hosts.back().name.empty() ? hosts.emplace_back() : hosts.back();
  const auto [host, address] = split_once(value.text, '(');
  added.name = split_once(host, ',').before;
  if (address) added.address = split_once(*address, ')').before;
}

void store_controller_address(ClusterConfig& config, const Value& value) {
  fill_in(config, 0, &ControllerHost::address, value);
}
void store_backup_address(ClusterConfig& config, const Value& value) {
  fill_in(config, 1, &ControllerHost::address, value);
}
void store_backup_name(ClusterConfig& config, const Value& value) { fill_in(config, 1, &ControllerHost::name, value); }

void store_controller_parameters(ClusterConfig& config, const Value& value) {
  store_power_parameters(config, value);
  store_hook_parameters(config, value);
  store_preempt_parameters(config, value);
  edit_health(config).reboots_from_controller = value.has("reboot_from_controller");
  config.users_delete_reservations = value.has("user_resv_delete");
  auto& limit = config.rate_limit = {.enabled = value.has("rl_enable")};
  if (const Flag* flag = value.find("rl_bucket_size")) limit.bucket_size = flag->number;
  if (const Flag* flag = value.find("rl_refill_rate")) limit.refill_rate = flag->number;
  if (const Flag* flag = value.find("rl_refill_period")) limit.refill_period = flag->number;
  if (const Flag* flag = value.find("rl_log_freq"))
    limit.log_interval = flag->number == kUnlimited ? -1 : Seconds{flag->number};
  if (const Flag* flag = value.find("rl_table_size")) limit.table_size = flag->number;
}

void store_dependency_parameters(ClusterConfig& config, const Value& value) {
  if (value.has("disable_remote_singleton")) config.several_clusters.local_singletons = true;
  if (value.has("kill_invalid_depend")) config.kill_invalid_dependencies = true;
}

void store_fast_schedule(ClusterConfig& config, const Value& value) {
  if (value.text == "2") config.node.trust_configured_hardware = true;
}

void store_gather_interval(ClusterConfig& config, const Value& value) {
  auto& interval = config.node.gather_interval;
  interval = parse_gather_interval(value.text, interval).value_or(interval);
  store_energy_interval(config, value);
}

void store_label_rules(ClusterConfig& config, const Value& value) {
  const auto source = config.mcs.source;
  config.mcs = parse_label_rules(value.text).value_or(McsSettings{});
  config.mcs.source = source;
}

void store_label_source(ClusterConfig& config, const Value& value) {
  using enum McsSettings::Source;
  constexpr McsSettings::Source kInKeyOrder[] = {Account, Group, Label, User, None};
  config.mcs.source = kInKeyOrder[value.number];
}

void store_metrics_parameters(ClusterConfig& config, const Value& value) {
  config.metrics.ignore_private_data = value.has("ignore_private_data");
}

void store_private_data(ClusterConfig& config, const Value& value) {
  add_private_data(config.private_data, value.text);
}

void store_launch_parameters(ClusterConfig& config, const Value& value) {
  config.node.use_interactive_step = value.has("use_interactive_step");
  config.node.exclusive_is_whole = value.has("srun_exclusive_allocation");
  store_script_frequency(config, value);
}

void store_licenses(ClusterConfig& config, const Value& value) {
  config.licenses = define_licenses(value.text).value_or(std::vector<LicenseConfig>{});
}

void store_node_daemon_parameters(ClusterConfig& config, const Value& value) {
  edit_health(config).stops_daemon_on_reboot = value.has("shutdown_on_reboot");
  if (value.has("config_overrides")) config.node.trust_configured_hardware = true;
  store_cpu_view(config, value);
}

void store_propagated_limits(ClusterConfig& config, const Value& value) { propagate_limits(config, value, true); }

void store_unpropagated_limits(ClusterConfig& config, const Value& value) {
  if (!value.flags.empty()) propagate_limits(config, value, false);
}

void store_reconfiguring(ClusterConfig& config, const Value& value) {
  using enum KeptEdits;
  config.kept_partition_edits = value.has("KeepPartInfo") ? All : value.has("KeepPartState") ? State : None;
  store_power_reconfiguring(config, value);
}

void store_rest_parameters(ClusterConfig& config, const Value& value) {
  config.rest.only_socket = value.has("only_socket");
  config.rest.plain_beyond_loopback = value.has("plain_http");
  config.rest.open_metrics = value.has("open_metrics");
}

void store_token_rules(ClusterConfig& config, const Value& value) {
  config.rest = parse_token_rules(value.text, config.rest).value_or(config.rest);
}

void store_scheduler_parameters(ClusterConfig& config, const Value& value) {
  store_power_scheduling(config, value);
  store_hook_parameters(config, value);
  store_staged_array_tasks(config, value);
  if (const Flag* flag = value.find("max_array_tasks")) config.max_array_tasks = flag->number;
  if (const Flag* flag = value.find("max_switch_wait")) config.scheduling.max_switch_wait = flag->number;
  if (const Flag* flag = value.find("delay_boot")) edit_health(config).features.delay_boot = Seconds{flag->number} * 60;
  if (const Flag* flag = value.find("requeue_delay")) config.requeue_delay = flag->number;
  if (const Flag* flag = value.find("max_script_size")) config.max_script_bytes = flag->number;
  config.users_may_shrink = !value.has("disable_job_shrink");
  config.scheduling.allow_unknown_preferences = value.has("ignore_prefer_validation");
  store_backfill_parameters(config, value);
  store_preempt_parameters(config, value);
  store_dependency_parameters(config, value);
}

void store_select_type(ClusterConfig& config, const Value& value) {
  if (value.text == "select/linear") config.scheduling.consumable = Consumable::Node;
}

void store_select_parameters(ClusterConfig& config, const Value& value) {
  SchedulingSettings& scheduling = config.scheduling;
  scheduling.one_task_per_core = value.has("CR_ONE_TASK_PER_CORE");
  scheduling.least_loaded = value.has("CR_LLN");
  scheduling.pack_nodes = value.has("CR_PACK_NODES");
  scheduling.fill_sockets_in_turn = config.node.fill_sockets_in_turn = value.has("CR_CORE_DEFAULT_DIST_BLOCK");
  scheduling.enforce_gres_binding = value.has("ENFORCE_BINDING_GRES");
  scheduling.least_loaded_gpu = value.has("LL_SHARED_GRES");
  scheduling.shares_may_span_gpus = value.has("MULTIPLE_SHARING_GRES_PJ");
  scheduling.one_task_per_shared_gpu = value.has("ONE_TASK_PER_SHARING_GRES");
  config.node.pack_nodes = scheduling.pack_nodes;
  if (scheduling.consumable == Consumable::Node) {
    scheduling.memory_is_consumable = value.has("CR_MEMORY");
    return;
  }
  for (const auto& [name, unit] : kUnits) {
    const bool with_memory = value.has(format("{}_MEMORY", name));
    if (!with_memory && !value.has(name)) continue;
    scheduling.consumable = unit;
    scheduling.memory_is_consumable = with_memory || value.has("CR_MEMORY");
  }
  config.node.cpus_are_threads = scheduling.consumable == Consumable::Cpu;
}

void store_topology_parameters(ClusterConfig& config, const Value& value) {
  config.scheduling.topology_optional = value.has("TopoOptional");
}

void store_topology_plugin(ClusterConfig& config, const Value& value) {
  if (value.text == "topology/tree") config.topologies.front().kind = TopologyKind::Tree;
  if (value.text == "topology/block") config.topologies.front().kind = TopologyKind::Block;
}

}  // namespace sluice::config
