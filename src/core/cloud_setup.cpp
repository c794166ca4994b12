// A cloud's state from the store and the files, and its turn in the core's work.
#include <algorithm>

#include "base/overloaded.h"
#include "config/cloud_lines.h"
#include "core/cloud_state.h"
#include "core/foresight.h"
#include "wire/codec.h"

namespace sluice::core {
namespace {

constexpr std::string_view kLaunchKind = "cloud launch/";
constexpr std::string_view kPoolKind = "cloud set/";
constexpr std::string_view kSpendingName = "cloud/spending";

void widen_scope(Survey& scope, Companion companion, std::span<const std::string> tpu_zones) {
  scope.with_policies |= companion == Companion::PlacementPolicy;
  scope.with_groups |= companion == Companion::InstanceGroup;
  for (const auto& zone : tpu_zones) {
    if (std::ranges::count(scope.tpu_zones, zone) == 0) scope.tpu_zones.push_back(zone);
  }
}

template <class Record>
Result<> read_record(const NamedRecord& stored, std::string_view kind, auto take) {
  if (!stored.name.starts_with(kind)) return {};
  auto record = wire::decode<Record>(stored.bytes);
  if (!record) return fail(record.error());
  take(std::move(*record));
  return {};
}

void adopt_settings(State& state, std::shared_ptr<const CloudSettings> settings) {
  auto& cloud = *state.cloud;
  for (auto& [name, pool] : cloud.pools) pool.set = nullptr;
  cloud.settings = std::move(settings);
  for (const auto& set : cloud.settings->sets) {
    if (set.kind != SetKind::Managed) continue;
    auto& pool = cloud.pools[set.name];
    pool.set = &set;
    pool.record.name = set.name;
    reopen_pool(state, pool);
    const auto companion = set.placement     ? Companion::PlacementPolicy
                           : set.is_queued() ? Companion::InstanceGroup
                                             : Companion::None;
    widen_scope(cloud.scope, companion, std::span(set.zones).first(set.is_tpu() ? set.zones.size() : 0));
  }
  std::erase_if(cloud.pools, [&](const auto& entry) {
    if (entry.second.set == nullptr) state.batch.named.push_back({format("{}{}", kPoolKind, entry.first)});
    return entry.second.set == nullptr;
  });
  if (!cloud.pools.empty() || !cloud.launches.empty()) survey_soon(state);
}

// From the nodes' records, since a reconfigure may have taken nodes away. Their VMs are then strays.
void count_vms(State& state) {
  auto& cloud = *state.cloud;
  accrue_spending(state);
  for (auto& set : cloud.spending.sets) set.rate = 0;
  for (auto& [id, launch] : cloud.launches) launch.members = launch.held = 0;
  for (auto& node : state.nodes) {
    auto& power = node.record.power;
    if (terms_of(state, node).pool == nullptr || launch_of(state, node) == nullptr) {
      power.launch = 0;
      power.is_made = false;
      continue;
    }
    LiveLaunch& launch = *launch_of(state, node);
    ++launch.members;
    launch.held += find_made(launch.record, node.record.name) != nullptr ? 1 : 0;
  }
  std::vector<std::uint64_t> ids;
  ids.reserve(cloud.launches.size());
  for (auto& [id, launch] : cloud.launches) {
    ids.push_back(id);
    const auto pool = cloud.pools.find(launch.record.set);
    if (pool == cloud.pools.end()) continue;
    if (launch.issued && !launch.record.resolved) {
      launch.held = launch.record.names.size();
      ++pool->second.in_flight;
    } else {
      change_rate(state, launch.record.set, static_cast<std::int64_t>(launch.held * launch.record.price));
    }
    pool->second.vms += launch.held;
  }
  for (const auto id : ids) retire(state, id);
}

// As slurm-gcp does: without it, a job that names no memory would have all of a VM's.
void derive_default_memory(const State& state, const ClusterConfig& config, PartitionConfig& partition) {
  const auto has_default = [](const MemoryPolicy& policy) { return policy.default_per_cpu || policy.default_per_node; };
  if (partition.nodes.empty() || has_default(config.memory) || has_default(partition.memory)) return;
  Megabytes least = kUnlimited;
  for (const auto index : partition.nodes) {
    const auto& node = config.nodes[index];
    if (state.power->terms[index].pool == nullptr) return;
    if (node.memory > node.specialized_memory)
      least = std::min(least, (node.memory - node.specialized_memory) / node.cpus);
  }
  if (least != kUnlimited && least != 0) partition.memory.default_per_cpu = least;
}

}  // namespace

Result<> restore_cloud(State& state, const std::vector<NamedRecord>& stored) {
  auto cloud = std::make_shared<Cloud>();
  for (const auto& record : stored) {
    SLUICE_TRY(read_record<VmLaunch>(record, kLaunchKind, [&](VmLaunch launch) {
      const auto id = launch.id;
      cloud->last_launch = std::max(cloud->last_launch, id);
      if (!launch.resolved) cloud->to_repeat.push_back(id);
      widen_scope(cloud->scope, launch.companion, std::span(&launch.zone, launch.is_slice ? 1 : 0));
      cloud->launches[id] = {.record = std::move(launch), .issued = true};
    }));
    SLUICE_TRY(read_record<wire::StoredPool>(
        record, kPoolKind, [&](const wire::StoredPool& pool) { cloud->pools[pool.name].record = pool; }));
    SLUICE_TRY(read_record<wire::Spending>(record, kSpendingName,
                                           [&](wire::Spending spending) { cloud->spending = std::move(spending); }));
  }
  SLUICE_TRY(check_project(*cloud, state.site));
  if (state.site.cloud) state.cloud = std::move(cloud);
  return {};
}

Result<> check_project(const Cloud& cloud, const ClusterConfig& files) {
  for (const auto& [id, launch] : cloud.launches) {
    if (files.cloud && files.cloud->project == launch.record.project) continue;
    return fail(
        format("The cluster still has VMs in project {}. Keep its CloudProvider line until 'sluice cloud "
               "cleanup' has removed them",
               launch.record.project));
  }
  return {};
}

std::vector<std::string> shape_as_learnt(const Cloud& cloud, ClusterConfig& config) {
  std::vector<std::string> complaints;
  for (const auto& set : config.cloud->sets) {
    const auto found = cloud.pools.find(set.name);
    if (found == cloud.pools.end() || set.is_tpu() || !found->second.record.estimate) continue;
    const auto& record = found->second.record;
    const auto shaped = config::shape_nodes(config, set, record.found.value_or(*record.estimate));
    if (!shaped) complaints.push_back(format("node set {} keeps its shape: {}", set.name, describe(shaped.error())));
  }
  return complaints;
}

void prepare_cloud(State& state) {
  auto& cloud = *state.cloud;
  if (!state.site.cloud) return state.cloud.reset();
  if (!std::exchange(cloud.shapes_outdated, false) && cloud.settings == state.site.cloud) return;
  for (const auto& complaint : shape_as_learnt(cloud, state.site)) state.note("{}", complaint);
}

void configure_cloud(State& state, ClusterConfig& config) {
  if (!config.cloud) return;
  if (!state.cloud) state.cloud = std::make_shared<Cloud>();
  auto& cloud = *state.cloud;
  if (cloud.settings != config.cloud) adopt_settings(state, config.cloud);
  for (auto& [name, pool] : cloud.pools) {
    pool.nodes.clear();
    pool.reserve = {};
    pool.latest.reset();
    pool.powered = pool.vms = pool.in_flight = 0;
    for (std::uint32_t position = 0; position < pool.set->max_nodes; ++position) {
      const auto index = find_node(config, pool.set->node_name(position));
      if (!index) continue;
      state.power->terms[*index].pool = &pool;
      state.power->terms[*index].position = position;
      pool.nodes.push_back(*index);
      const auto boot_time = [&](NodeIndex node) { return state.nodes[node].record.hardware.boot_time; };
      if (boot_time(*index) > (pool.latest ? boot_time(*pool.latest) : 0)) pool.latest = index;
    }
  }
  count_vms(state);
  cloud.pools_of_partition.clear();
  for (auto& partition : config.partitions) {
    derive_default_memory(state, config, partition);
    for (const auto index : partition.nodes) {
      const Pool* pool = state.power->terms[index].pool;
      if (pool == nullptr) continue;
      auto& pools = cloud.pools_of_partition[partition.name];
      if (std::ranges::count(pools, pool) == 0) pools.push_back(pool);
    }
  }
  add_cloud_topology(state, config);
  wake_cloud(cloud, state.now);
}

void save_pool(State& state, const Pool& pool) {
  state.batch.named.push_back({format("{}{}", kPoolKind, pool.record.name), wire::encode(pool.record)});
}

void save_launch(State& state, const VmLaunch& launch) {
  state.batch.named.push_back({format("{}{}", kLaunchKind, launch.id), wire::encode(launch)});
}

void erase_launch(State& state, const VmLaunch& launch) {
  state.batch.named.push_back({format("{}{}", kLaunchKind, launch.id)});
}

void call_cloud(State& state, decltype(CloudCall::what) what) {
  state.effects.cloud_calls.push_back(std::make_shared<const CloudCall>(state.cloud->settings, std::move(what)));
}

bool step_cloud(State& state) {
  auto& cloud = *state.cloud;
  if (digest_survey(state)) return true;
  if (cloud.wake_time > state.now) return false;
  cloud.wake_time = kForever;
  for (const auto id : std::exchange(cloud.to_repeat, {})) call_cloud(state, StartVms{cloud.launches.at(id).record});
  for (auto& [name, pool] : cloud.pools) tend_pool(state, pool);
  accrue_spending(state);
  survey_if_due(state);
  if (cloud.topology_time <= state.now) refine_cloud_topology(state);
  wake_cloud(cloud, cloud.topology_time);
  return true;
}

void dispatch_cloud(State& state) {
  auto& cloud = *state.cloud;
  for (auto& [name, pool] : cloud.pools) issue_launches(state, pool);
  if (std::exchange(cloud.spending_unsaved, false))
    state.batch.named.push_back({std::string(kSpendingName), wire::encode(cloud.spending)});
}

void cloud_reports(State& state, CloudResult result) {
  std::visit(Overloaded{[&](SetFacts& facts) { take_facts(state, std::move(facts)); },
                        [&](LaunchOutcome& outcome) { take_outcome(state, std::move(outcome)); },
                        [&](VmRemoved& removed) { take_removal(state, removed); },
                        [&](SurveyResult& survey) { take_survey(state, std::move(survey)); }},
             result);
}

}  // namespace sluice::core
