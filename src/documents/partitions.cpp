#include "documents/partitions.h"

#include <array>

#include "base/text.h"
#include "documents/listing.h"
#include "render/node_fields.h"
#include "render/sizes.h"

namespace sluice::documents {
namespace {

using namespace render;
using Partition = const PartitionConfig&;

template <class Shown>
Shown seconds(std::optional<Seconds> time) {
  return !time ? Shown() : *time >= kForever ? Shown::endless() : Shown(*time);
}
using Size = std::optional<Megabytes>;

// Slurm keeps either size in one number, whose top bit says that it is for each CPU.
std::int64_t raw_memory(Size per_cpu, Size per_node) {
  return static_cast<std::int64_t>(per_cpu ? *per_cpu | std::uint64_t{1} << 63U : per_node.value_or(0));
}
Number64 node_memory(Size per_cpu, Size per_node) { return per_cpu ? Number64() : per_node.value_or(0); }

std::uint32_t jobs_per_resource(Partition p) {
  if (p.over_subscribe == OverSubscribe::No) return 1;
  return p.over_subscribe == OverSubscribe::Exclusive ? 0 : p.jobs_per_resource;
}
std::uint32_t raw_shares(Partition p) {
  constexpr std::uint32_t kForced = 0x8000;
  return jobs_per_resource(p) | (p.over_subscribe == OverSubscribe::Force ? kForced : 0);
}

std::string_view exclusive(Partition p) {
  if (p.exclusive_topology) return "TOPO";
  return p.over_subscribe == OverSubscribe::Exclusive ? "NODE" : p.exclusive_user ? "USER" : "NO";
}

std::string oversubscribe(Partition p) {
  return p.over_subscribe == OverSubscribe::Exclusive ? "NO" : oversubscribe_text(p);
}

Number16 over_time(Partition p) {
  if (!p.over_time_limit) return {};
  return *p.over_time_limit >= kForever ? Number16::endless() : *p.over_time_limit / 60;
}

std::array<std::string, 1> preempt_mode(Partition p) {
  if (!p.preempt_mode) return {"CLUSTER_GLOBAL"};
  return {p.preempt_mode->action == PreemptAction::Off ? "DISABLED" : preempt_mode_name({p.preempt_mode->action})};
}

const Object<Listing<PartitionConfig>>& partitions_reply_schema() {
  static const auto schema =
      listing_reply("openapi_partition_resp", "partitions", "The partitions", partition_schema());
  return schema;
}

}  // namespace

const Object<PartitionConfig>& partition_schema() {
  static const Flags<PartitionConfig> flags{
      {"DEFAULT", [](Partition p) { return p.is_default; }},
      {"HIDDEN", [](Partition p) { return p.hidden; }},
      {"NO_ROOT", [](Partition p) { return p.disable_root_jobs.value_or(false); }},
      {"ROOT_ONLY", [](Partition p) { return p.root_only; }},
      {"REQ_RESV", [](Partition p) { return p.requires_reservation; }},
      {"LLN", [](Partition p) { return p.least_loaded; }},
  };
  static const Flags<PartitionConfig> forced{
      {"force", [](Partition p) { return p.over_subscribe == OverSubscribe::Force; }}};
  constexpr Names kStates{"INACTIVE,UNKNOWN,UP,DOWN,DRAIN"};
  constexpr auto state = [](Partition p) { return std::array{partition_state_name(p.state)}; };
  static const Object<PartitionConfig> only_state{"", {{"state", "Its state", kStates, state}}};
  static const Object<PartitionConfig> schema{
      "partition_info",
      {
          {"nodes.allowed_allocation", "AllocNodes", [](Partition p) -> auto& { return p.alloc_nodes; }},
          {"nodes.configured", "Its nodes", [](Partition p) -> auto& { return p.node_list; }},
          {"nodes.total", "How many they are", [](Partition p) { return p.nodes.size(); }},
          {"accounts.allowed", "AllowAccounts; empty for all", [](Partition p) { return join(p.allow_accounts); }},
          {"accounts.deny", "DenyAccounts", [](Partition p) { return join(p.deny_accounts); }},
          {"groups.allowed", "AllowGroups; empty for all", [](Partition p) { return join(p.allow_groups); }},
          {"qos.allowed", "AllowQos; empty for all", [](Partition p) { return join(p.allow_qos); }},
          {"qos.deny", "DenyQos", [](Partition p) { return join(p.deny_qos); }},
          {"qos.assigned", "The QOS whose limits hold in it", [](Partition p) -> auto& { return p.qos; }},
          {"alternate", "Takes its jobs while it takes none", [](Partition p) -> auto& { return p.alternate; }},
          {"tres.billing_weights", "TRESBillingWeights", [](Partition p) -> auto& { return p.billing_text; }},
          {"tres.configured", "What its nodes have", [](Partition p) { return format_tres(p.tres); }},
          {"cluster", "Unused", types::text()},
          {"select_type", "Its own SelectTypeParameters",
           [](Partition p) { return select_types(p.select_parameters, 44); }, until(44)},
          {"select_type", "Its own SelectTypeParameters",
           [](Partition p) { return select_types(p.select_parameters.empty() ? "NONE" : p.select_parameters, 45); },
           since(45)},
          {"cpus.task_binding", "Unused", types::integer(), until(44)},
          {"cpus.task_binding", "Unused", list_of(types::text()), since(45)},
          {"cpus.total", "The CPUs of its nodes",
           [](Partition p) { return find_count(p.tres, TresType::Cpu).value_or(0); }},
          {"defaults.memory_per_cpu", "Either of the next two; the top bit marks the first",
           [](Partition p) { return raw_memory(p.memory.default_per_cpu, p.memory.default_per_node); }},
          {"defaults.partition_memory_per_cpu", "Its own DefMemPerCPU",
           [](Partition p) { return Number64(p.memory.default_per_cpu); }},
          {"defaults.partition_memory_per_node", "Its own DefMemPerNode",
           [](Partition p) { return node_memory(p.memory.default_per_cpu, p.memory.default_per_node); }},
          {"defaults.time", "DefaultTime, in minutes",
           [](Partition p) { return p.default_time == 0 ? Number() : minutes(p.default_time); }},
          {"defaults.job", "DefCpuPerGPU and DefMemPerGPU", [](Partition p) { return job_defaults(p); }},
          {"flags", "Its keys that are YES", flags, since(45)},
          {"partition.exclusive", "NO, NODE, USER or TOPO", [](Partition p) { return exclusive(p); }, since(45)},
          {"partition.oversubscribe", "NO, YES:N or FORCE:N", [](Partition p) { return oversubscribe(p); }, since(45)},
          {"partition.state", "Its state", kStates, state, since(45)},
          {"grace_time", "The seconds that a preempted job gets", [](Partition p) { return p.grace_time; }},
          {"maximums.cpus_per_node", "MaxCPUsPerNode", [](Partition p) { return count_limit(p.max_cpus_per_node); }},
          {"maximums.cpus_per_socket", "MaxCPUsPerSocket",
           [](Partition p) { return count_limit(p.max_cpus_per_socket); }},
          {"maximums.memory_per_cpu", "Either of the next two; the top bit marks the first",
           [](Partition p) { return raw_memory(p.memory.max_per_cpu, p.memory.max_per_node); }},
          {"maximums.partition_memory_per_cpu", "Its own MaxMemPerCPU",
           [](Partition p) { return Number64(p.memory.max_per_cpu); }},
          {"maximums.partition_memory_per_node", "Its own MaxMemPerNode",
           [](Partition p) { return node_memory(p.memory.max_per_cpu, p.memory.max_per_node); }},
          {"maximums.nodes", "MaxNodes", [](Partition p) { return count_limit(p.max_nodes); }},
          {"maximums.shares", "The next, plus 32768 if forced", [](Partition p) { return raw_shares(p); }, until(44)},
          {"maximums.shares", "Unused", types::integer(), since(45)},
          {"maximums.oversubscribe.jobs", "The jobs that may share a resource",
           [](Partition p) { return jobs_per_resource(p); }, until(44)},
          {"maximums.oversubscribe.jobs", "Unused", types::integer(), since(45)},
          {"maximums.oversubscribe.flags", "Whether they must", forced, until(44)},
          {"maximums.oversubscribe.flags", "Unused", list_of(types::text()), since(45)},
          {"maximums.time", "MaxTime, in minutes", [](Partition p) { return minutes(p.max_time); }},
          {"maximums.over_time_limit", "OverTimeLimit, in minutes", [](Partition p) { return over_time(p); }},
          {"minimums.nodes", "MinNodes", [](Partition p) { return p.min_nodes; }},
          {"name", "Its name", [](Partition p) -> auto& { return p.name; }},
          {"node_sets", "The sets of nodes that it names", [](Partition p) -> auto& { return p.node_sets; }},
          {"preempt_mode", "What is done to its preempted jobs",
           Names{"CLUSTER_GLOBAL,DISABLED,SUSPEND,REQUEUE,CANCEL"}, [](Partition p) { return preempt_mode(p); },
           since(45)},
          {"priority.job_factor", "PriorityJobFactor", [](Partition p) { return p.priority_job_factor; }},
          {"priority.tier", "PriorityTier", [](Partition p) { return p.priority_tier; }},
          {"timeouts.resume", "ResumeTimeout", [](Partition p) { return seconds<Number16>(p.resume_timeout); }},
          {"timeouts.suspend", "SuspendTimeout", [](Partition p) { return seconds<Number16>(p.suspend_timeout); }},
          {"topology", "Its topology", [](Partition p) -> auto& { return p.topology; }},
          {"partition", "Its state", only_state, [](Partition p) -> auto& { return p; }, until(44)},
          {"suspend_time", "SuspendTime", [](Partition p) { return seconds<Number>(p.suspend_time); }},
      }};
  return schema;
}

const Schema& partitions_reply() { return partitions_reply_schema(); }

Result<> write_partitions(wire::Client& client, std::string_view name, bool with_hidden, Reply& reply) {
  const Instant as_of = wall_clock();
  auto page = client.list_nodes({.with_hidden = with_hidden, .partitions_only = true, .needs_partitions = true});
  SLUICE_TRY(page);
  if (!name.empty()) {
    std::erase_if(page->partitions, [&](Partition partition) { return partition.name != name; });
    if (page->partitions.empty()) return fail(ErrorCode::InvalidPartition, format("Partition {} not found", name));
  }
  return reply.write(partitions_reply_schema(), {each_of(page->partitions), as_of});
}

}  // namespace sluice::documents
