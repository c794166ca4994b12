#include "config/partitions.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "base/hostlist.h"
#include "config/nodes.h"
#include "config/queue_policy.h"
#include "config/spelling.h"

namespace sluice::config {
namespace {

constexpr std::size_t kMaxPartitions = 10'000;
constexpr std::string_view kLine = "a partition";

Result<> check_new_name(std::string_view name, std::size_t partition_count) {
  if (!is_valid_name(name) || iequals(name, "DEFAULT")) return fail(format("expected {}", describe(kName)));
  if (partition_count >= kMaxPartitions) return fail(format("there may be at most {} partitions", kMaxPartitions));
  return {};
}

void assign_nodes(const ClusterConfig& config, PartitionConfig& partition, std::vector<NodeIndex> nodes) {
  partition.nodes = std::move(nodes);
  partition.node_list = fold_nodes(config, partition.nodes);
}

// Turns the text that Nodes= left in node_list into nodes.
Result<> resolve_members(const ClusterConfig& config, PartitionConfig& partition) {
  const std::string list = std::exchange(partition.node_list, {});
  auto nodes = resolve_listed(config, list);
  if (!nodes) return fail(nodes.error());
  assign_nodes(config, partition, std::move(*nodes));
  auto sets = expand_hostlist(list).value();
  std::erase_if(sets, [&](const std::string& name) { return find_node(config, name).has_value(); });
  partition.node_sets = join(sets);
  return {};
}

Result<> check_submit_hosts(const PartitionConfig& partition) {
  const auto hosts = expand_hostlist(partition.alloc_nodes);
  if (!hosts) return fail(format("AllocNodes: {}", hosts.error().detail));
  return {};
}

// Slurm runs with each of these, so they are warnings.
void settle_conflicts(PartitionConfig& partition, Place place, Report& report) {
  const auto warn = [&](std::string_view text) {
    report.warning(place, format("partition {}: {}", partition.name, text));
  };
  if (const auto sound = check_billing_weights(partition); !sound) {
    report.error(place, format("partition {}: {}", partition.name, sound.error().detail));
  }
  if (partition.default_time > partition.max_time) {
    warn("DefaultTime is above MaxTime; MaxTime is used");
    partition.default_time = 0;
  }
  if (partition.min_nodes > partition.max_nodes) warn("MinNodes is above MaxNodes, so no job fits");
  if (!partition.allow_accounts.empty() && !std::exchange(partition.deny_accounts, {}).empty()) {
    warn("DenyAccounts has no effect beside AllowAccounts");
  }
  if (!partition.allow_qos.empty() && !std::exchange(partition.deny_qos, {}).empty()) {
    warn("DenyQos has no effect beside AllowQos");
  }
}

void apply_line(Statement entries, PartitionConfig& partition, Report& report) {
  std::vector<Entry> kept;
  for (const auto& entry : entries) {
    const std::string_view rival = rival_of(entry.key);
    if (!rival.empty() && find_entry(entries, rival) != nullptr) {
      report_rivals(entry, report);
    } else {
      kept.push_back(entry);
    }
  }
  apply_entries(partition_keys(), kLine, kept, partition, report);
}

Result<> change_members(const ClusterConfig& config, PartitionConfig& partition, std::string_view list, bool add) {
  const auto named = resolve_listed(config, list);
  if (!named) return fail(named.error());
  std::vector<NodeIndex> nodes;
  if (add) {
    std::ranges::set_union(partition.nodes, *named, std::back_inserter(nodes));
  } else {
    std::ranges::set_difference(partition.nodes, *named, std::back_inserter(nodes));
  }
  assign_nodes(config, partition, std::move(nodes));
  partition.node_sets.clear();
  return {};
}

// Nodes=+n[1-2],-n7
Result<> change_signed_members(const ClusterConfig& config, PartitionConfig& partition, std::string_view list) {
  const auto names = expand_hostlist(list);
  if (!names) return fail(ErrorCode::InvalidNodeName, names.error().detail);
  std::string added;
  std::string removed;
  for (const auto& name : *names) {
    if (name[0] != '+' && name[0] != '-') return fail(ErrorCode::InvalidNodeName, "give every name a + or -, or none");
    (name[0] == '+' ? added : removed).append(name, 1).append(",");
  }
  SLUICE_TRY(change_members(config, partition, added, true));
  return change_members(config, partition, removed, false);
}

Result<> apply_change(const ClusterConfig& config, PartitionConfig& partition, const Setting& change);

// "DefCpuPerGPU=2,DefMemPerGPU=500" replaces both.
Result<> set_job_defaults(const ClusterConfig& config, PartitionConfig& partition, std::string_view list) {
  partition.default_cpus_per_gpu = 0;
  partition.default_memory_per_gpu = 0;
  for (const auto item : split(list)) {
    const auto [key, value] = split_once(item, '=');
    if (!value || !has_name("DefCpuPerGPU|DefMemPerGPU", key)) {
      return fail(format("JobDefaults takes DefCpuPerGPU=COUNT and DefMemPerGPU=SIZE, not {}", excerpt(item)));
    }
    SLUICE_TRY(apply_change(config, partition, {std::string(key), std::string(*value)}));
  }
  return {};
}

Result<> apply_change(const ClusterConfig& config, PartitionConfig& partition, const Setting& change) {
  if (has_name("Nodes+|Nodes-", change.key))
    return change_members(config, partition, change.value, change.key.ends_with('+'));
  if (iequals(change.key, "JobDefaults")) return set_job_defaults(config, partition, change.value);
  const bool sets_nodes = iequals(change.key, "Nodes");
  if (sets_nodes && (change.value.starts_with('+') || change.value.starts_with('-'))) {
    return change_signed_members(config, partition, change.value);
  }
  Report report;
  const Entry entry{change.key, change.value, {report.add_file({}), 0}};
  apply_entries(partition_keys(), kLine, {&entry, 1}, partition, report);
  for (const auto& problem : report.take_problems()) {
    if (problem.severity == Severity::Error) return fail(problem.message);
    if (problem.unenforced) return fail(ErrorCode::NotSupported, problem.message);
  }
  if (find_topology(config, partition.topology) == nullptr) {
    return fail(format("there is no topology {}", excerpt(partition.topology)));
  }
  return sets_nodes ? resolve_members(config, partition) : check_submit_hosts(partition);
}

}  // namespace

void Partitions::add(Statement statement) {
  const Entry& head = statement.front();
  const Statement entries = statement.subspan(1);
  if (iequals(head.value, "DEFAULT")) return apply_line(entries, defaults_, report_);
  const auto refuse = [&](std::string_view cause) {
    report_.error(head.place, format("PartitionName={}: {}", excerpt(head.value), cause));
  };
  if (const auto named = check_new_name(head.value, defined_.size()); !named) return refuse(named.error().detail);
  PartitionConfig partition = defaults_;
  partition.name = head.value;
  apply_line(entries, partition, report_);
  for (const auto& earlier : defined_) {
    if (earlier.partition.name == head.value)
      return refuse(format("already defined at {}", report_.locate(earlier.place)));
  }
  if (const auto hosts = check_submit_hosts(partition); !hosts) refuse(hosts.error().detail);
  settle_conflicts(partition, head.place, report_);
  const Entry* nodes = find_entry(entries, "Nodes");
  defined_.push_back({std::move(partition), head.place, nodes != nullptr ? nodes->place : head.place});
}

void Partitions::finish(ClusterConfig& config) {
  std::vector<std::string_view> names;
  names.reserve(defined_.size());
  for (const auto& defined : defined_) names.push_back(defined.partition.name);
  PartitionConfig* chosen_default = nullptr;
  for (auto& [partition, place, nodes_place] : defined_) {
    if (const auto resolved = resolve_members(config, partition); !resolved) {
      report_.error(nodes_place, format("partition {}: {}", partition.name, resolved.error().detail));
    }
    if (!report_.reserve(place, partition.nodes.size() * sizeof(NodeIndex) + partition.node_list.size())) break;
    if (!partition.alternate.empty() && std::ranges::count(names, partition.alternate) == 0) {
      report_.warning(place, format("Alternate={} names no partition{}", excerpt(partition.alternate),
                                    suggest(partition.alternate, names)));
    }
    if (!partition.is_default) continue;
    if (PartitionConfig* earlier = std::exchange(chosen_default, &partition)) {
      report_.warning(place, format("partition {} replaces {} as the default", partition.name, earlier->name));
      earlier->is_default = false;
    }
  }
  if (!defined_.empty() && chosen_default == nullptr) {
    report_.note(defined_.front().place, "no partition has Default=YES, so every job must name one");
  }
  for (auto& defined : defined_) config.partitions.push_back(std::move(defined.partition));
}

Result<> edit_partition(ClusterConfig& config, const EditPartition& edit) {
  const auto existing = std::ranges::find(config.partitions, edit.name, &PartitionConfig::name);
  const bool creates = edit.verb == PartitionVerb::Create;
  if (creates) {
    if (existing != config.partitions.end()) return fail(format("Partition {} already exists", edit.name));
    const auto named = check_new_name(edit.name, config.partitions.size());
    if (!named) return fail(ErrorCode::InvalidPartition, named.error().detail);
  } else if (existing == config.partitions.end()) {
    return fail(ErrorCode::InvalidPartition);
  }
  if (edit.verb == PartitionVerb::Delete) {
    config.partitions.erase(existing);
    return {};
  }

  PartitionConfig partition = creates ? with_defaults(partition_keys()) : *existing;
  partition.name = edit.name;
  for (const auto& change : edit.changes) SLUICE_TRY(apply_change(config, partition, change));
  SLUICE_TRY(check_preempt_mode(config, partition));
  SLUICE_TRY(check_billing_weights(partition));
  if (partition.is_default) {
    for (auto& other : config.partitions) other.is_default = false;
  }
  (creates ? config.partitions.emplace_back() : *existing) = std::move(partition);
  return {};
}

}  // namespace sluice::config
