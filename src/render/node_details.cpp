#include <algorithm>
#include <utility>

#include "base/text.h"
#include "base/time.h"
#include "model/changeable_features.h"
#include "model/specialized.h"
#include "render/details.h"
#include "render/node_fields.h"
#include "render/node_state.h"

namespace sluice::render {
namespace {

Cell yes_or_no(bool value) { return value ? "YES" : "NO"; }
Cell limit(std::uint32_t most) { return most == kUnlimited ? "UNLIMITED" : Cell(most); }

void write_access(DetailWriter& out, const PartitionConfig& partition) {
  const auto allow_or_deny = [&](std::string_view what, const auto& allowed, const auto& denied) {
    if (allowed.empty() && !denied.empty()) {
      out.add(format("Deny{}", what), join(denied));
    } else {
      out.add(format("Allow{}", what), text_or(join(allowed), "ALL"));
    }
  };
  out.line("AllowGroups", text_or(join(partition.allow_groups), "ALL"));
  allow_or_deny("Accounts", partition.allow_accounts, partition.deny_accounts);
  allow_or_deny("Qos", partition.allow_qos, partition.deny_qos);
  out.line("AllocNodes", text_or(partition.alloc_nodes, "ALL"));
  if (!partition.alternate.empty()) out.add("Alternate", partition.alternate);
  out.add("Default", yes_or_no(partition.is_default));
  if (!partition.cpu_bind.empty()) out.add("CpuBind", partition.cpu_bind);
  out.add("QoS", text_or(partition.qos, "N/A"));
}

void write_memory_policy(DetailWriter& out, const MemoryPolicy& own, const MemoryPolicy& cluster) {
  const auto& defaults = own.default_per_cpu || own.default_per_node ? own : cluster;
  const auto& limits = own.max_per_cpu || own.max_per_node ? own : cluster;
  out.line(defaults.default_per_cpu ? "DefMemPerCPU" : "DefMemPerNode",
           count_or(defaults.default_per_cpu.value_or(defaults.default_per_node.value_or(0)), "UNLIMITED"));
  out.add(limits.max_per_cpu ? "MaxMemPerCPU" : "MaxMemPerNode",
          count_or(limits.max_per_cpu.value_or(limits.max_per_node.value_or(0)), "UNLIMITED"));
}

void write_specialized(DetailWriter& out, const NodeConfig& node) {
  bool first = true;
  const auto write = [&](std::string_view key, const Cell& value) {
    std::exchange(first, false) ? out.line(key, value) : out.add(key, value);
  };
  if (node.specialized_cores != 0) write("CoreSpecCount", node.specialized_cores);
  if (!node.specialized_cpus.empty()) write("CPUSpecList", node.specialized_cpus.to_string());
  if (node.specialized_memory != 0) write("MemSpecLimit", node.specialized_memory);
  if (node.restricted_cores_per_gpu != 0) write("RestrictedCoresPerGPU", node.restricted_cores_per_gpu);
}

}  // namespace

std::string job_defaults(const PartitionConfig& partition) {
  std::vector<std::string> defaults;
  if (partition.default_cpus_per_gpu != 0)
    defaults.push_back(format("DefCpuPerGPU={}", partition.default_cpus_per_gpu));
  if (partition.default_memory_per_gpu != 0)
    defaults.push_back(format("DefMemPerGPU={}", partition.default_memory_per_gpu));
  return join(defaults);
}

std::string node_details(const NodeView& node, std::string_view partitions, std::string_view owner, DetailStyle style) {
  const auto& config = node.config;
  const auto& record = node.record;
  const auto features = join(config.features);
  DetailWriter out(style);
  out.add("NodeName", config.name);
  if (!record.hardware.architecture.empty()) out.add("Arch", record.hardware.architecture);
  if (!config.cpu_bind.empty()) out.add("CpuBind", config.cpu_bind);
  out.add("CoresPerSocket", config.cores_per_socket);
  out.line("CPUAlloc", node.allocated_cpus).add("CPUEfctv", effective_cpus(config)).add("CPUTot", config.cpus);
  out.add("CPULoad", node.registered ? format_load(node.health.load_hundredths) : "N/A");
  out.line("AvailableFeatures", or_null(features)).line("ActiveFeatures", or_null(join(active_features(config))));
  out.line("Gres", or_null(config.gres));
  if (style.more) out.line("GresDrain", "N/A").line("GresUsed", or_null(node.gres_used));
  out.line("NodeAddr", config.address).add("NodeHostName", config.host_name);
  if (!node.version.empty()) out.add("Version", node.version);
  out.line_if_set("OS", record.hardware.operating_system);
  out.line("RealMemory", config.memory).add("AllocMem", node.allocated_memory);
  out.add("FreeMem", node.registered ? Cell(node.health.free_memory) : "N/A");
  out.add("Sockets", config.sockets).add("Boards", config.boards);
  write_specialized(out, config);
  out.line("State", complete_state(node)).add("ThreadsPerCore", config.threads_per_core);
  out.add("TmpDisk", config.tmp_disk).add("Weight", config.weight);
  out.add("Owner", node.exclusive_owner ? format("{}({})", owner, *node.exclusive_owner) : "N/A")
      .add("MCS_label", node.mcs_label.empty() ? "N/A" : node.mcs_label);
  out.line_if_set("NextState", node.next_state);
  out.line_if_set("Partitions", partitions);
  out.line("BootTime", format_instant(record.hardware.boot_time, "None"));
  out.add("SlurmdStartTime", format_instant(node.daemon_start_time, "None"));
  out.line("LastBusyTime", format_instant(node.last_busy_time));
  out.add("ResumeAfterTime", format_instant(record.resume_time, "None"));
  out.line("CfgTRES", format_tres(node.configured_tres)).line("AllocTRES", format_tres(node.allocated_tres));
  out.line_if_set("Topology", config.topology);
  out.line("CurrentWatts", node.health.watts).add("AveWatts", node.health.average_watts);
  if (!record.reason.empty()) {
    out.line("Reason", format("{} [{}@{}]", record.reason, record.reason_user, format_instant(record.reason_time)));
  }
  out.line_if_set("ReservationName", node.reservation);
  out.line_if_set("Comment", record.comment).line_if_set("Extra", record.extra);
  if (const auto& power = record.power; !power.instance_id.empty() || !power.instance_type.empty())
    out.line("InstanceId", or_null(power.instance_id)).add("InstanceType", or_null(power.instance_type));
  return out.finish();
}

std::string partition_details(const PartitionConfig& partition, const MemoryPolicy& cluster_memory, DetailStyle style) {
  const auto& over_time = partition.over_time_limit;
  DetailWriter out(style);
  out.add("PartitionName", partition.name);
  write_access(out, partition);
  out.line("DefaultTime", partition.default_time == 0 ? "NONE" : format_duration_padded(partition.default_time));
  out.add("DisableRootJobs", yes_or_no(partition.disable_root_jobs.value_or(false)));
  out.add("ExclusiveUser", yes_or_no(partition.exclusive_user))
      .add("ExclusiveTopo", yes_or_no(partition.exclusive_topology));
  out.add("GraceTime", partition.grace_time).add("Hidden", yes_or_no(partition.hidden));
  out.line("MaxNodes", limit(partition.max_nodes)).add("MaxTime", format_duration_padded(partition.max_time));
  out.add("MinNodes", partition.min_nodes).add("LLN", yes_or_no(partition.least_loaded));
  out.add("MaxCPUsPerNode", limit(partition.max_cpus_per_node))
      .add("MaxCPUsPerSocket", limit(partition.max_cpus_per_socket));
  out.line_if_set("NodeSets", partition.node_sets).line("Nodes", or_null(partition.node_list));
  out.line("PriorityJobFactor", partition.priority_job_factor).add("PriorityTier", partition.priority_tier);
  out.add("RootOnly", yes_or_no(partition.root_only)).add("ReqResv", yes_or_no(partition.requires_reservation));
  out.add("OverSubscribe", oversubscribe_text(partition));
  out.line("OverTimeLimit", !over_time ? "NONE" : *over_time >= kForever ? "UNLIMITED" : Cell(*over_time / 60));
  out.add("PreemptMode", preempt_mode_name(partition.preempt_mode.value_or(PreemptMode())));
  out.line("State", partition_state_name(partition.state))
      .add("TotalCPUs", find_count(partition.tres, TresType::Cpu).value_or(0))
      .add("TotalNodes", partition.nodes.size());
  out.add("SelectTypeParameters", text_or(partition.select_parameters, "NONE"))
      .line("JobDefaults", or_null(job_defaults(partition)));
  out.line_if_set("Topology", partition.topology);
  write_memory_policy(out, partition.memory, cluster_memory);
  out.line("TRES", or_null(format_tres(partition.tres)));
  if (partition.resume_timeout || partition.suspend_timeout || partition.suspend_time || partition.power_down_on_idle) {
    const auto seconds = [](std::optional<Seconds> time) {
      return !time ? "GLOBAL" : *time >= kForever ? "INFINITE" : Cell(*time);
    };
    out.line("ResumeTimeout", seconds(partition.resume_timeout))
        .add("SuspendTimeout", seconds(partition.suspend_timeout));
    out.add("SuspendTime", seconds(partition.suspend_time))
        .add("PowerDownOnIdle", yes_or_no(partition.power_down_on_idle));
  }
  return out.line_if_set("TRESBillingWeights", partition.billing_text).finish();
}

}  // namespace sluice::render
