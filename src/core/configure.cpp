#include "core/configure.h"

#include <algorithm>

#include "config/config.h"
#include "config/found_gpus.h"
#include "config/topologies.h"
#include "core/accounts.h"
#include "core/activity.h"
#include "core/attempts.h"
#include "core/care.h"
#include "core/clusters.h"
#include "core/events.h"
#include "core/hooks.h"
#include "core/node_table.h"
#include "core/nodes.h"
#include "core/numbered_orders.h"
#include "core/partitions.h"
#include "core/policy.h"
#include "core/power.h"
#include "core/preemption.h"
#include "core/reservations.h"
#include "core/review.h"
#include "core/roster.h"
#include "core/triggers.h"
#include "model/changeable_features.h"
#include "model/job_tres.h"
#include "wire/packed_job.h"

namespace sluice::core {
namespace {

constexpr std::size_t kMaxJobsNamed = 20;

// The first node or partition that the job needs and `config` lacks.
std::string missing_for(const ClusterConfig& config, const JobRecord& job) {
  if (holds_nodes(job)) {
    for (const auto& share : job.allocation.shares) {
      if (!find_node(config, share.node)) return "node " + share.node;
    }
  }
  for (const auto name : split(holds_nodes(job) ? job.allocation.partition : job.spec->partitions)) {
    if (find_partition(config, name) == nullptr) return format("partition {}", name);
  }
  return {};
}

bool removes_anything(const ClusterConfig& before, const ClusterConfig& after) {
  return std::ranges::any_of(before.nodes, [&](const auto& node) { return !find_node(after, node.name); }) ||
         std::ranges::any_of(before.partitions,
                             [&](const auto& partition) { return find_partition(after, partition.name) == nullptr; });
}

// "partition p has jobs 1,2", for whatever the change from State::site to `config` would take from under jobs.
std::string stranded_by(State& state, const ClusterConfig& config) {
  if (!removes_anything(state.site, config)) return {};
  std::map<std::string, std::vector<std::string>> stranded;
  for (const auto& [key, entry] : state.jobs.all()) {
    if (entry.summary.finished) continue;
    const JobPtr job = wire::unpack(entry);
    const auto missing = missing_for(config, *job);
    if (missing.empty() || missing == missing_for(state.site, *job)) continue;
    auto& ids = stranded[missing];
    if (ids.size() <= kMaxJobsNamed) ids.push_back(ids.size() < kMaxJobsNamed ? display_id(*job) : "...");
  }
  std::vector<std::string> clauses;
  clauses.reserve(stranded.size());
  for (const auto& [what, ids] : stranded) clauses.push_back(format("{} has jobs {}", what, join(ids)));
  return join(clauses, "; ");
}

// Puts a stored job back on its nodes. Returns whether they all still exist.
bool reattach(State& state, const JobPtr& job) {
  bool whole = true;
  for (std::uint32_t share = 0; share < job->allocation.shares.size(); ++share) {
    if (!is_active(job->state) && !job->completing.contains(share)) continue;
    Node* node = state.find_node(job->allocation.shares[share].node);
    whole = whole && node != nullptr;
    if (node != nullptr) node->jobs.insert(job->key);
  }
  return whole;
}

// The changes made with scontrol that the ReconfigFlags of `files` keep. A deleted partition is as the files have it.
std::vector<EditPartition> kept_edits(const ClusterConfig& files, const std::vector<EditPartition>& edits) {
  std::vector<EditPartition> kept;
  if (files.kept_partition_edits == KeptEdits::None) return kept;
  for (auto edit : edits) {
    if (edit.verb == PartitionVerb::Delete) {
      std::erase_if(kept, [&](const auto& earlier) { return earlier.name == edit.name; });
      continue;
    }
    if (files.kept_partition_edits == KeptEdits::State) {
      edit.verb = PartitionVerb::Update;
      std::erase_if(edit.changes, [](const Setting& change) { return !iequals(change.key, "State"); });
      if (edit.changes.empty()) continue;
    }
    kept.push_back(std::move(edit));
  }
  return kept;
}

// Returns those that the configuration took.
std::vector<EditPartition> repeat_edits(ClusterConfig& config, std::vector<EditPartition> edits) {
  std::vector<EditPartition> taken;
  for (auto& edit : edits) {
    if (config::edit_partition(config, edit)) taken.push_back(std::move(edit));
  }
  return taken;
}

}  // namespace

Result<> restore(State& state, ClusterConfig files, const std::string& files_digest, StoredState stored) {
  std::vector<Node> known;
  known.reserve(stored.nodes.size());
  for (auto& record : stored.nodes) known.push_back({.record = std::move(record), .heard_time = state.now});
  state.site = std::move(files);
  restore_dynamic_nodes(state, known);
  auto& edits = stored.partition_edits.edits;
  if (stored.partition_edits.config_digest != files_digest) edits = kept_edits(state.site, edits);
  state.partition_edits = {files_digest, repeat_edits(state.site, std::move(edits))};
  state.activity = std::make_shared<Activity>();
  state.hooks = std::make_shared<Hooks>();
  restore_accounts(state, stored.accounts);
  restore_policy(state, stored.usage);
  state.counters = stored.counters;
  state.counters.next_key = std::max<std::uint64_t>(state.counters.next_key, 1);
  ++state.counters.epoch;
  state.batch.counters = state.counters;
  for (auto& event : stored.open_events) state.open_events[{event.kind, event.name}] = event;

  arrange_nodes(state, std::move(known));
  SLUICE_TRY(restore_numbered_orders(state, stored.named));
  SLUICE_TRY(restore_care(state, stored.named));
  SLUICE_TRY(restore_roster(state, stored.named));
  SLUICE_TRY(restore_power(state, stored.named));
  SLUICE_TRY(restore_clusters(state, stored.named));
  restore_reservations(state, std::move(stored.reservations));
  SLUICE_TRY(state.jobs.restore(std::move(stored.jobs)));
  for (auto& step : stored.running_steps) state.running_steps[step.attempt.job][step.id] = step;
  configure_usage(state);
  rebuild(state);

  bool has_victims = false;
  std::vector<JobKey> homeless;
  for (const auto& [key, job] : state.jobs.all()) {
    if (!job.summary.holds_nodes) continue;
    const JobPtr record = wire::unpack(job);
    has_victims = has_victims || record->preempted;
    if (!reattach(state, record)) homeless.push_back(key);
  }
  await_returning_nodes(state, has_victims);
  SLUICE_TRY(restore_hooks(state, stored.named));
  for (const auto key : homeless) abandon_missing_nodes(state, state.jobs.at(key));
  return {};
}

Result<> reconfigure(State& state, ClusterConfig files, const std::string& files_digest) {
  const auto overtaken = admit_configuration(state, files);
  SLUICE_TRY(overtaken);
  install_configuration(state, std::move(files), files_digest, *overtaken);
  return {};
}

Result<std::vector<Node*>> admit_configuration(State& state, ClusterConfig& files) {
  SLUICE_TRY(check_power_change(state, files));
  auto overtaken = keep_dynamic_nodes(state, files);
  if (!overtaken)
    return fail(format("The new configuration does not suit a dynamic node: {}", describe(overtaken.error())));
  repeat_edits(files, kept_edits(files, state.partition_edits.edits));
  if (const auto stranded = stranded_by(state, files); !stranded.empty()) {
    return fail(format("The new configuration removes what jobs still use: {}", stranded));
  }
  return overtaken;
}

void install_configuration(State& state, ClusterConfig files, const std::string& files_digest,
                           const std::vector<Node*>& overtaken) {
  carry_over_power(state, files, files_digest);
  state.site = std::move(files);
  auto edits = kept_edits(state.site, state.partition_edits.edits);
  std::erase_if(edits, [&](const auto& edit) { return find_partition(state.site, edit.name) == nullptr; });
  state.batch.partition_edits = state.partition_edits = {files_digest, std::move(edits)};
  for (Node* node : overtaken) make_static(state, *node);
  arrange_nodes(state, std::move(state.nodes));
  for (auto& node : state.nodes) {
    if (!node.record.features && !node.record.weight && !node.record.topology) continue;
    node.record.topology.reset();
    node.record.features.reset();
    node.record.weight.reset();
    state.batch.nodes.push_back(node.record);
  }
  configure_usage(state);
  rebuild(state);
  for (auto& node : state.nodes) {
    if (node.connected) recheck_hardware(state, node);
  }
  raise_triggers(state, TriggerEvent::Reconfig);
  state.note("reconfigured: {} nodes, {} partitions", state.site.nodes.size(), state.site.partitions.size());
}

Result<> edit_partition(State& state, const Actor& actor, const EditPartition& edit) {
  if (!actor.admin) return fail(ErrorCode::InvalidUser);
  auto edited = state.site;
  SLUICE_TRY(config::edit_partition(edited, edit));
  const auto* changed = find_partition(edited, edit.name);
  const auto* before = find_partition(state.site, edit.name);
  if (changed != nullptr && (before == nullptr || before->qos != changed->qos) && lacks_its_qos(state, *changed))
    return fail(ErrorCode::InvalidQos);
  if (edit.verb == PartitionVerb::Delete) {
    if (auto stranded = stranded_by(state, edited); !stranded.empty()) {
      return fail(ErrorCode::PartitionInUse, std::move(stranded));
    }
  }
  state.site = std::move(edited);
  state.partition_edits.edits.push_back(edit);
  state.batch.partition_edits = state.partition_edits;
  rebuild(state);
  std::string summary = edit.verb == PartitionVerb::Delete ? " deleted" : "";
  for (const auto& [key, value] : edit.changes) summary += format(" {}={}", key, value);
  state.note("partition {} changed by {}:{}", edit.name, actor.identity.user, summary);
  return {};
}

void rebuild(State& state) {
  prepare_power(state);
  auto config = std::make_shared<ClusterConfig>(state.site);
  add_remote_licenses(state.directory, *config);
  std::vector<NodeIndex> moved;
  for (NodeIndex index = 0; index < state.nodes.size(); ++index) {
    auto& defined = config->nodes[index];
    const auto& record = state.nodes[index].record;
    if (defined.memory == 0) defined.memory = record.hardware.memory;
    if (record.features) defined.features = *record.features;
    add_changeable_features(health_of(*config).features, record.booted_features.value_or(FeatureSet()), defined);
    if (record.weight) defined.weight = *record.weight;
    if (!record.topology) continue;
    defined.topology = *record.topology;
    moved.push_back(index);
  }
  if (const auto placed = moved.empty() ? Result<>() : config::move_nodes(*config, moved); !placed) {
    state.note("the nodes stay where the files put them: {}", describe(placed.error()));
  }
  configure_power(state, *config);
  config::lay_out_found_gpus(*config,
                             [&](NodeIndex index) -> const Hardware& { return expected_hardware(state, index); });
  for (auto& partition : config->partitions) {
    if (!partition.preempt_mode) partition.preempt_mode = config->preemption.mode;
    partition.tres = only_tracked(*config, with_billing(*config, partition, tres_of(*config, partition.nodes)));
  }
  index_nodes(*config);
  state.config = config;
  state.config_outdated = false;
  state.multifactor = std::make_unique<scheduler::Multifactor>(*config);
  state.scheduler = std::make_unique<scheduler::Scheduler>(config, &state.directory);
  configure_care(state);
  note_cluster_size(state);
  announce(state, wire::NoticeKind::ClusterChanged);
  configure_policy(state);
  rebuild_reservations(state);
  for (auto& [id, array] : state.jobs.arrays()) array.ready.clear();
  for (auto& [key, job] : state.jobs.all()) {
    job.queued = false;
    if (job.summary.holds_nodes) state.scheduler->occupy(*wire::unpack(job));
    request_review(state, job);
  }
  for (auto& node : state.nodes) review_node(state, node);
}

}  // namespace sluice::core
