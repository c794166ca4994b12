#include <array>

#include "config/nodes.h"
#include "config/partitions.h"
#include "config/queue_policy.h"

namespace sluice::config {
namespace {

using P = PartitionConfig;
using M = MemoryPolicy;

constexpr Syntax kTimeLimit = plain(Form::TimeLimit);
constexpr Syntax kPriority = number(0, 65533);
constexpr std::uint32_t kDefaultJobsPerResource = 4;

// The model writes "all" as nothing.
template <auto Field>
void set_allowed(P& partition, const Value& value) {
  set<Field>(partition, iequals(value.text, "ALL") ? Value() : value);
}

void store_max_time(P& partition, const Value& value) {
  partition.max_time = value.text == "NONE" ? kForever : static_cast<Seconds>(value.number);
}

void store_over_subscribe(P& partition, const Value& value) {
  set<&P::over_subscribe>(partition, value);
  const std::uint32_t count = value.flags.front().number;
  const bool shares =
      partition.over_subscribe == OverSubscribe::Yes || partition.over_subscribe == OverSubscribe::Force;
  partition.jobs_per_resource = !shares ? 0 : count > 0 ? count : kDefaultJobsPerResource;
}

void store_exclusive(P& partition, const Value& value) {
  partition.exclusive_user = value.text == "USER";
  partition.exclusive_topology = value.text == "TOPO";
  if (value.text == "NODE") {
    partition.over_subscribe = OverSubscribe::Exclusive;
  } else if (partition.over_subscribe == OverSubscribe::Exclusive) {
    partition.over_subscribe = OverSubscribe::No;
  }
}

void store_select_parameters(P& partition, const Value& value) {
  partition.select_parameters = value.text == "NONE" ? "" : value.text;
}

void store_priority(P& partition, const Value& value) {
  set<&P::priority_tier>(partition, value);
  set<&P::priority_job_factor>(partition, value);
}

// Choices are in the order of their enums.
constexpr auto kKeys = std::to_array<Key<P>>({
    {"AllocNodes", kHosts, "ALL", does("The hosts from which jobs may be submitted."), set_allowed<&P::alloc_nodes>},
    {"AllowAccounts", kText, "ALL", does("The accounts that jobs may name."), set_allowed<&P::allow_accounts>},
    {"AllowGroups", kText, "ALL", does("The Unix groups that may submit."), set_allowed<&P::allow_groups>},
    {"AllowQos", kText, "ALL", does("The QOS that jobs may name."), set_allowed<&P::allow_qos>},
    {"Alternate", kText, "", does("Takes new jobs while this partition is drained or inactive."), set<&P::alternate>},
    {"CpuBind", kCpuBind, "", does("Binds tasks where neither they nor the nodes say how."), set_binding},
    {"Default", kYesNo, "no", does("Takes the jobs that name no partition."), set<&P::is_default>},
    {"DefaultTime", kTimeLimit, "NONE", does("The time limit of a job that gives none; else `MaxTime` is."),
     set<&P::default_time>},
    {"DefCpuPerGPU", kNumber, "0", does("Replaces the cluster's."), set<&P::default_cpus_per_gpu>},
    {"DefMemPerCPU", kMemory, "", does("Replaces the cluster's."),
     set_memory<&M::default_per_cpu, &M::default_per_node>},
    {"DefMemPerGPU", kMemory, "0", does("Replaces the cluster's."), set<&P::default_memory_per_gpu>},
    {"DefMemPerNode", kMemory, "", does("Replaces the cluster's."),
     set_memory<&M::default_per_node, &M::default_per_cpu>},
    {"DenyAccounts", kText, "", does("The accounts that jobs may not name."), set<&P::deny_accounts>},
    {"DenyQos", kText, "", does("The QOS that jobs may not name."), set<&P::deny_qos>},
    {"DisableRootJobs", kYesNo, "", does("Replaces the cluster's."), set<&P::disable_root_jobs>},
    {"Exclusive", choice("NO NODE USER TOPO"), "NO",
     does("Gives each node to one job or one user, or each block to one job."), store_exclusive},
    {"ExclusiveTopo", kYesNo, "no", does("Gives each block to one job."), set<&P::exclusive_topology>},
    {"ExclusiveUser", kYesNo, "no", does("Gives each node to one user at a time."), set<&P::exclusive_user>},
    {"GraceTime", kNumber, "0", does("Seconds from a preempted job's warning to its end."), set<&P::grace_time>},
    {"Hidden", kYesNo, "no", does("Leaves the partition out of listings."), set<&P::hidden>},
    {"LLN", kYesNo, "no", does("Uses the least loaded nodes first."), set<&P::least_loaded>},
    {"MaxCPUsPerNode", limit(), "UNLIMITED", does("The most CPUs of a node that the partition's jobs hold together."),
     set<&P::max_cpus_per_node>},
    {"MaxCPUsPerSocket", limit(), "UNLIMITED", does("The same for each socket."), set<&P::max_cpus_per_socket>},
    {"MaxMemPerCPU", kMemory, "", does("Replaces the cluster's."), set_memory<&M::max_per_cpu, &M::max_per_node>},
    {"MaxMemPerNode", kMemory, "", does("Replaces the cluster's."), set_memory<&M::max_per_node, &M::max_per_cpu>},
    {"MaxNodes", limit(), "UNLIMITED", does("The most nodes of a job."), set<&P::max_nodes>},
    {"MaxTime", kTimeLimit, "UNLIMITED", does("The longest time limit of a job."), store_max_time},
    {"MinNodes", kNumber, "0", does("The fewest nodes of a job."), set<&P::min_nodes>},
    {"Nodes", kHosts, "", does("Nodes, node sets, or `ALL`."), set<&P::node_list>},
    {"OverSubscribe|Shared", plain(Form::CountedChoice, "NO EXCLUSIVE YES FORCE"), "NO",
     does("`EXCLUSIVE` gives every job whole nodes; `YES` and `FORCE` let jobs share CPUs."), store_over_subscribe},
    {"OverTimeLimit", limit("min"), "", does("Replaces the cluster's."), set_minutes<&P::over_time_limit>},
    {"PowerDownOnIdle", kYesNo, "no", does("Powers a node down once the partition's jobs have left it."),
     set<&P::power_down_on_idle>},
    {"PreemptMode", kPreemptModes, "", does("Replaces the cluster's, but for `GANG`."), store_partition_preempt_mode},
    {"Priority", kPriority, "", does("Sets both `PriorityJobFactor` and `PriorityTier`."), store_priority},
    {"PriorityJobFactor", kPriority, "1", does("The partition's factor in a job's priority."),
     set<&P::priority_job_factor>},
    {"PriorityTier", kPriority, "1", does("Jobs of a higher tier go first."), set<&P::priority_tier>},
    {"QOS", kText, "", does("The QOS whose limits hold for all of its jobs."), store_partition_qos},
    {"ReqResv", kYesNo, "no", does("Takes only jobs that name a reservation."), set<&P::requires_reservation>},
    {"ResumeTimeout", limit(), "", does("Replaces the cluster's. Of a node's partitions, the highest holds."),
     set<&P::resume_timeout>},
    {"RootOnly", kYesNo, "no", does("Takes only jobs that root submits."), set<&P::root_only>},
    {"SelectTypeParameters", choice("CR_CORE CR_CORE_MEMORY CR_SOCKET CR_SOCKET_MEMORY neutral: NONE"), "",
     does("Replaces the cluster's unit of allocation. Whether memory counts is for the cluster to say."),
     store_select_parameters},
    {"State", choice("UP DOWN DRAIN INACTIVE"), "UP",
     does("`DOWN` starts no jobs, `DRAIN` takes none, `INACTIVE` does neither."), set<&P::state>},
    {"SuspendTime", limit(), "", does("Replaces the cluster's, in the same way."), set<&P::suspend_time>},
    {"SuspendTimeout", limit(), "", does("Replaces the cluster's, in the same way."), set<&P::suspend_timeout>},
    {"Topology", kText, "", does("One of `topology.yaml`, in the place of the default."), set<&P::topology>},
    {"TRESBillingWeights", kText, "",
     does("What a job is billed for each thing that it holds, such as `CPU=1,Mem=0.25G,GRES/gpu=2`."),
     store_billing_weights},
});

}  // namespace

Keys<PartitionConfig> partition_keys() { return kKeys; }

}  // namespace sluice::config
