#include <algorithm>

#include "base/hostlist.h"
#include "base/text.h"
#include "base/time.h"
#include "model/buffer_request.h"
#include "model/job_environment.h"
#include "render/details.h"
#include "render/federation_fields.h"

namespace sluice::render {
namespace {

using Job = const JobRow&;

void write_identity(DetailWriter& out, Job r) {
  const auto& owner = r.job.owner;
  out.add("JobId", r.job.id);
  if (r.job.array) {
    out.add("ArrayJobId", r.job.array->id).add("ArrayTaskId", r.task_list());
    if (r.job.array->throttle != 0) out.add("ArrayTaskThrottle", r.job.array->throttle);
  }
  if (r.job.het) out.add("HetJobId", r.job.het->leader).add("HetJobOffset", r.job.het->offset);
  out.add("JobName", r.spec.name);
  if (r.job.het) out.line("HetJobIdSet", r.het_id_set());
  out.line("UserId", format("{}({})", owner.user, owner.uid));
  out.add("GroupId", format("{}({})", owner.group, owner.gid))
      .add("MCS_label", r.asked.mcs_label.empty() ? "N/A" : r.asked.mcs_label);
  out.line("Priority", r.job.priority).add("Nice", r.spec.nice);
  out.add("Account", or_null(r.spec.account)).add("QOS", r.qos());
  if (!r.spec.wckey.empty()) out.add("WCKey", shown_wckey(r.job));
}

void write_state(DetailWriter& out, Job r, DetailStyle style) {
  auto reason = r.reason();
  std::ranges::replace(reason, ' ', '_');
  out.line("JobState", state_name(shown_state(r.job))).add("Reason", reason);
  out.add("Dependency", or_null(to_string(r.job.dependencies)));
  out.line("Requeue", r.may_requeue()).add("Restarts", r.job.attempt);
  out.add("BatchFlag", r.spec.kind == JobKind::Batch)
      .add("Reboot", r.spec.reboot)
      .add("ExitCode", format_exit(r.job.exit));
  if (style.more) out.line("DerivedExitCode", format_exit(r.job.derived_exit));
}

void write_times(DetailWriter& out, Job r) {
  const auto& job = r.job;
  const auto run_time = elapsed(job, r.context.now);
  out.line("RunTime", format_duration_padded(run_time)).add("TimeLimit", format_duration_padded(job.time_limit));
  out.add("TimeMin", r.spec.time_min == 0 ? "N/A" : format_duration_padded(r.spec.time_min));
  out.line("SubmitTime", format_instant(job.submit_time)).add("EligibleTime", format_instant(job.eligible_time));
  out.line("AccrueTime", format_instant(accrue_time(job)));
  out.line("StartTime", format_instant(r.start_time())).add("EndTime", format_instant(r.end_time()));
  out.add("Deadline", format_instant(r.spec.deadline, "N/A"));
  if (r.view.preemptible_time != 0 || job.preempted) {
    out.line("PreemptEligibleTime", format_instant(r.view.preemptible_time, "None"));
    out.add("PreemptTime", format_instant(job.preempted ? job.preempted->time : 0, "None"));
  }
  out.line("SuspendTime", format_instant(job.suspend_time, "None"));
  out.add("SecsPreSuspend", job.suspend_time == 0 ? 0 : elapsed(job, job.suspend_time));
  out.add("LastSchedEval", format_instant(r.last_evaluated())).add("Scheduler", "Main");
}

void write_placement(DetailWriter& out, Job r) {
  const auto& asked = r.asked;
  out.line("Partition", r.partition).add("AllocNode:Sid", format("{}:{}", r.spec.submit_host, r.spec.submit_session));
  out.line("ReqNodeList", or_null(asked.required_nodes)).add("ExcNodeList", or_null(asked.excluded_nodes));
  out.line("NodeList", r.node_list());
  if (!r.view.expected_nodes.empty()) out.add("SchedNodeList", r.view.expected_nodes);
  out.line_if_set("BatchHost", r.batch_host()).line_if_set("BatchFeatures", asked.batch_constraint);
  if (r.job.federation) {
    out.line("FedOrigin", origin_name(r.job)).add("FedViableSiblings", or_null(viable_siblings(r.job)));
    out.add("FedActiveSiblings", or_null(active_siblings(r.job)));
  }
  const bool is_range = !r.started() && asked.max_nodes != 0;
  out.line("NumNodes", is_range ? Cell(format("{}-{}", r.node_count(), asked.max_nodes)) : r.node_count());
  out.add("NumCPUs", r.cpu_count()).add("NumTasks", r.task_count());
  out.add("CPUs/Task", std::max(asked.cpus_per_task, 1U));
  // Its S counts the sockets of a board, which no option asks for.
  out.add("ReqB:S:C:T", format("0:0:{}:{}", count_or(asked.cores_per_socket, "*").text(),
                               count_or(asked.threads_per_core, "*").text()));
  out.line("ReqTRES", format_tres(r.requested_tres())).line("AllocTRES", or_null(format_tres(r.allocated_tres())));
  out.line("Socks/Node", count_or(asked.sockets_per_node, "*"));
  out.add("NtasksPerN:B:S:C", format("{}:0:{}:{}", asked.tasks_per_node, count_or(asked.tasks_per_socket, "*").text(),
                                     count_or(asked.tasks_per_core, "*").text()));
  if (asked.specialized_threads) {
    out.add("ThreadSpec", *asked.specialized_threads);
  } else {
    out.add("CoreSpec", asked.specialized_cores ? Cell(*asked.specialized_cores) : "*");
  }
}

// Neighbouring nodes with equal shares have one line.
void write_shares(DetailWriter& out, Job r, DetailStyle style) {
  const auto& shares = r.job.allocation.shares;
  std::vector<Gres> gres;
  for (const auto& share : shares) gres.insert(gres.end(), share.gres.begin(), share.gres.end());
  out.line("JOB_GRES", or_null(describe_gres_totals(gres)));
  for (auto first = shares.begin(); first != shares.end();) {
    std::vector<std::string> names;
    auto next = first;
    for (; next != shares.end() && next->cpu_ids == first->cpu_ids && next->memory == first->memory &&
           next->gres == first->gres;
         ++next) {
      names.push_back(next->node);
    }
    out.line(style.one_line ? "Nodes" : "  Nodes", fold_hostlist(names)).add("CPU_IDs", first->cpu_ids.to_string());
    out.add("Mem", first->memory).add("GRES", describe_held_gres(first->gres));
    first = next;
  }
}

void write_request(DetailWriter& out, Job r) {
  const auto& asked = r.asked;
  out.line("MinCPUsNode", r.min_cpus_per_node());
  out.add(r.job.memory_per_cpu ? "MinMemoryCPU" : "MinMemoryNode", format_megabytes(r.min_memory()));
  out.add("MinTmpDiskNode", format_megabytes(asked.tmp_disk));
  out.line("Features", or_null(asked.constraint));
  if (!asked.prefer.empty()) out.add("Prefer", asked.prefer);
  out.add("DelayBoot", format_duration_padded(r.spec.delay_boot.value_or(0)))
      .line_if_set("Reservation", reservation_of(r.job));
  out.line_if_set("ClusterFeatures", r.spec.cluster_constraint);
  out.line("OverSubscribe", r.oversubscribe()).add("Exclusive", r.exclusive()).add("Contiguous", asked.contiguous);
  out.add("Licenses", or_null(asked.licenses)).add("LicensesAlloc", or_null(r.held_licenses()));
  out.add("Network", or_null(r.spec.network));
}

void write_program(DetailWriter& out, Job r) {
  const auto& spec = r.spec;
  out.line("Command", or_null(r.command())).line_if_set("SubmitLine", spec.submit_line).line("WorkDir", spec.work_dir);
  if (!spec.cron.empty()) out.line("CronJob", "Yes").add("CrontabSpec", format("\"{}\"", spec.cron));
  out.line_if_set("AdminComment", spec.admin_comment).line_if_set("SystemComment", r.job.failure);
  out.line_if_set("Comment", spec.comment).line_if_set("Extra", spec.extra);
  out.line_if_set("StdErr", r.stream_path(Stream::Error, true));
  out.line_if_set("StdIn", r.stream_path(Stream::Input, true));
  out.line_if_set("StdOut", r.stream_path(Stream::Output, true));
  out.line_if_set("Container", spec.container).line_if_set("ContainerID", spec.container_id);
  out.line_if_set("BurstBuffer", spec.burst_buffer).line_if_set("BurstBufferState", buffer_state_name(r.job));
  if (r.asked.switches != 0)
    out.line("Switches", format("{}@{}", r.asked.switches, format_duration_padded(r.asked.switch_wait.value_or(0))));
  if (r.asked.segment != 0) out.line("SegmentSize", r.asked.segment);
  out.line_if_set("CpusPerTres", r.cpus_per_tres()).line_if_set("MemPerTres", r.memory_per_tres());
  if (const auto enforce = r.asked.enforce_gres_binding) out.line("GresEnforceBind", *enforce ? "Yes" : "No");
  // The misspelling is Slurm's.
  if (const auto kill = spec.kill_on_invalid_dependency) out.line("KillOInInvalidDependent", *kill ? "Yes" : "No");
  if (r.asked.spread) out.line("SpreadJob", "Yes");
  out.line_if_set("TresBind", spec.gres_binding);
  if (!spec.gpu_frequency.empty()) out.line("TresFreq", "gpu:" + spec.gpu_frequency);
  out.line_if_set("TresPerJob", r.asked.tres_per_job).line_if_set("TresPerNode", r.asked.tres_per_node);
  out.line_if_set("TresPerSocket", r.asked.tres_per_socket).line_if_set("TresPerTask", tres_per_task(r.asked));
  if (!spec.mail_types.empty() || !spec.mail_user.empty()) {
    out.line("MailUser", text_or(spec.mail_user, r.job.owner.user)).add("MailType", text_or(spec.mail_types, "NONE"));
  }
}

}  // namespace

std::string job_details(const JobRow& row, DetailStyle style) {
  DetailWriter out(style);
  write_identity(out, row);
  write_state(out, row, style);
  write_times(out, row);
  write_placement(out, row);
  if (style.more && row.started()) write_shares(out, row, style);
  write_request(out, row);
  write_program(out, row);
  return out.finish();
}

std::string step_details(const StepRow& row, DetailStyle style) {
  const auto& step = row.step;
  DetailWriter out(style);
  out.add("StepId", row.id()).add("UserId", row.job.job.owner.uid).add("StartTime", format_instant(step.start_time));
  out.add("TimeLimit", format_duration_padded(row.time_limit()));
  out.line("State", state_name(step.state)).add("Partition", row.job.partition).add("NodeList", step.node_list);
  out.line("Nodes", step.nodes).add("CPUs", step.cpus).add("Tasks", step.tasks).add("Name", step.name);
  out.add("Network", "(null)").line("TRES", or_null(format_tres(row.tres()))).line("ResvPorts", "(null)");
  out.line("CPUFreqReq", step.cpu_frequency.empty() ? "Default" : step.cpu_frequency);
  if (step.id != kBatchStep) out.add("Dist", row.layout());
  out.line("SrunHost:Pid", format("{}:{}", or_null(step.srun_host).text(), step.srun_pid));
  out.line_if_set("Container", step.container).line_if_set("ContainerID", step.container_id);
  return out.finish();
}

}  // namespace sluice::render
