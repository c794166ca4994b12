#include "config/settings.h"

#include <algorithm>
#include <utility>

#include "base/version.h"
#include "config/cluster_words.h"
#include "config/hook_keys.h"
#include "config/queue_policy.h"
#include "config/store_url.h"
#include "model/rest.h"

namespace sluice::config {
namespace {

std::size_t position_of(const Key<ClusterConfig>* key) { return static_cast<std::size_t>(key - cluster_keys().data()); }

void show(std::vector<Setting>& shown, const KeyInfo& key, const std::vector<Value>& values) {
  if (!key.use.listed) return;
  if (values.empty()) shown.push_back({std::string(key.name()), "(null)"});
  for (std::size_t index = 0; index < values.size(); ++index) {
    shown.push_back({key.syntax.repeats ? format("{}[{}]", key.name(), index) : std::string(key.name()),
                     values[index].text.empty() ? "(null)" : values[index].text});
  }
}

void complete_controllers(std::vector<ControllerHost>& hosts) {
  std::erase_if(hosts, [](const ControllerHost& host) { return host.name.empty(); });
  for (auto& host : hosts) {
    if (host.address.empty()) host.address = host.name;
  }
}

// Where the listing tells what came of the keys rather than what the file says.
void amend_shown(ClusterConfig& config) {
  auto& shown = config.shown;
  const auto line = [&](std::string_view key) { return std::ranges::find(shown, key, &Setting::key); };
  line("ClusterName")->value = config.node.cluster_name;
  line("PreemptMode")->value = preempt_mode_name(config.preemption.mode);
  auto& tracked = line("AccountingStorageTRES")->value;
  tracked = find_key(cluster_keys(), "AccountingStorageTRES")->fallback;
  for (const auto& tres : config.accounting.tracked) tracked += "," + to_string(tres);
  line("MaxNodeCount")->value = std::to_string(std::max<std::size_t>(config.nodes.size(), config.max_node_count));
  shown.erase(line(config.memory.default_per_cpu ? "DefMemPerNode" : "DefMemPerCPU"));
  shown.erase(line(config.memory.max_per_cpu ? "MaxMemPerNode" : "MaxMemPerCPU"));
  if (line("PropagateResourceLimitsExcept")->value != "(null)") line("PropagateResourceLimits")->value = "(null)";
  if (config.scheduling.consumable == Consumable::Node) {
    line("SelectTypeParameters")->value = config.scheduling.memory_is_consumable ? "CR_MEMORY" : "NONE";
  }
  shown.insert(line("SrunEpilog"), {{"SLURM_CONF", config.path}, {"SLURM_VERSION", std::string(kSlurmLevel)}});
}

}  // namespace

bool Settings::add(const Entry& entry) {
  const auto* key = find_key(cluster_keys(), entry.key);
  if (key == nullptr) return false;
  auto& entries = given_[position_of(key)];
  if (!key->syntax.repeats && !entries.empty()) {
    const Entry& earlier = entries.back();
    if (!parse_value(key->syntax, earlier.value)) read_entry(*key, earlier, report_);
    report_.note(earlier.place,
                 format("{} is set again at {}, and that value holds", key->name(), report_.locate(entry.place)));
    entries.clear();
  }
  entries.push_back(entry);
  return true;
}

void Settings::finish(ClusterConfig& config) {
  for (const auto& key : cluster_keys()) {
    std::vector<Value> values;
    for (const auto& entry : given_[position_of(&key)]) {
      if (auto value = read_entry(key, entry, report_)) values.push_back(std::move(*value));
    }
    if (values.empty() && !key.fallback.empty()) values.push_back(parse_value(key.syntax, key.fallback).value());
    for (const auto& value : values) {
      if (key.store != nullptr) key.store(config, value);
    }
    show(config.shown, key, values);
  }
  // The default is stored like any value, but declares nothing.
  config.accounting.declared = config.accounting.declared && find("AccountingStorageType") != nullptr;
  complete_controllers(config.daemons.controllers);
  amend_shown(config);
  check_combinations(config);
  check_queue_policy(config, [this](std::string_view key) { return find(key); }, report_);
  finish_hooks(config, [this](std::string_view key) { return find(key); }, report_);
  check_select_parameters(config);
}

const Entry* Settings::find(std::string_view key) const {
  const auto& entries = given_[position_of(find_key(cluster_keys(), key))];
  return entries.empty() ? nullptr : &entries.back();
}

void Settings::check_combinations(const ClusterConfig& config) {
  for (const auto& key : cluster_keys()) {
    const std::string_view rival = rival_of(key.name());
    if (rival.empty() || find(rival) == nullptr) continue;
    if (const Entry* entry = find(key.name())) report_rivals(*entry, report_);
  }
  if (const Entry* entry = find("AccountingStorageTRES")) {
    for (const auto name : split(entry->value)) {
      if (!parse_tres(name))
        report_.error(entry->place, format("AccountingStorageTRES: no TRES is called '{}'", printable(name)));
    }
  }
  if (const auto sound = check_rest_settings(config.rest); !sound) {
    report_.error(find("RestListen")->place, describe(sound.error()));
  }
  if (const Entry* first = find("FirstJobId"); first != nullptr && config.first_job_id > config.max_job_id) {
    report_.error(first->place, format("FirstJobId is above MaxJobId, which is {}", config.max_job_id));
  }
  if (const Entry* entry = find("StoreUrl"); !config.store_url.empty()) {
    if (const auto sound = check_store_url(config.store_url); !sound) {
      report_.error(entry->place, sound.error().detail);
    } else if (may_cross_network_in_clear(config.store_url)) {
      report_.warning(entry->place,
                      "StoreUrl lets jobs' scripts and environments cross the network in clear. Add "
                      "sslmode=verify-full or channel_binding=require, or sslmode=disable if that is meant");
    }
  } else if (const auto& hosts = given_[position_of(find_key(cluster_keys(), "SlurmctldHost"))]; hosts.size() > 1) {
    report_.warning(hosts[1].place, "a further SlurmctldHost has no effect without StoreUrl");
  }
}

void Settings::check_select_parameters(const ClusterConfig& config) {
  const Entry* entry = find("SelectTypeParameters");
  if (entry == nullptr) return;
  const auto value = parse_value(kSelectParameters, entry->value);
  if (!value) return;
  const auto units = std::ranges::count_if(value->flags, [](const Flag& flag) {
    return has_name("CR_CPU|CR_CPU_MEMORY|CR_CORE|CR_CORE_MEMORY|CR_SOCKET|CR_SOCKET_MEMORY", flag.name);
  });
  if (units > 1) {
    report_.error(entry->place, "SelectTypeParameters names more than one of CR_CPU*, CR_Core* and CR_Socket*");
  } else if (units == 1 && config.scheduling.consumable == Consumable::Node) {
    report_.warning(entry->place,
                    "SelectTypeParameters: the unit has no effect, since select/linear gives whole nodes");
  }
}

}  // namespace sluice::config
