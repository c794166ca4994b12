#include "render/accounting_fields.h"

#include <algorithm>

#include "base/text.h"
#include "base/time.h"
#include "model/federation.h"
#include "model/frequency.h"
#include "model/job_tres.h"
#include "model/sluid.h"
#include "render/report.h"
#include "render/usage_figures.h"

namespace sluice::render {
namespace {

using Row = const AccountingRow&;
using Job = const JobRow&;

// Blank on a step's line.
template <auto Get>
Cell of_job(Row r) {
  return r.step == nullptr ? Cell(Get(r.job)) : Cell();
}

Cell clock_time(Seconds duration) { return {duration, format_duration_padded}; }

Cell cpu_time(std::uint64_t microseconds) {
  constexpr std::uint64_t kPerSecond = 1'000'000;
  const auto seconds = static_cast<Seconds>(microseconds / kPerSecond);
  if (microseconds == 0 || seconds >= 3600) return clock_time(seconds);
  return format("{:02}:{:02}.{:03}", seconds / 60, seconds % 60, microseconds % kPerSecond / 1000);
}

Cell start(Row r) { return format_instant(r.start(), is_over(r.job.job.state) ? "None" : "Unknown"); }

Seconds planned_cpu(Job r) { return planned(r) * requested_cpus(r.asked); }

std::int64_t held_cpus(Row r) { return r.step != nullptr ? r.step->cpus : held_count(r.job, TresType::Cpu); }
std::int64_t held_nodes(Row r) { return r.step != nullptr ? r.step->nodes : held_count(r.job, TresType::Node); }
Seconds cpu_seconds(Row r) { return r.elapsed() * held_cpus(r); }

template <TresType Type>
Cell asked_count(Row r) {
  if (r.step != nullptr) return Type == TresType::Cpu ? r.step->cpus : r.step->nodes;
  return find_count(tres_asked(r.job.job), Type).value_or(0);
}

Cell state(Row r) {
  if (r.step != nullptr) return state_name(r.step->state);
  const auto& job = r.job.job;
  if (runs_elsewhere(job)) return state_name(JobState::Revoked);
  if (job.state == JobState::Cancelled && job.cancelled_by) return format("CANCELLED by {}", *job.cancelled_by);
  return state_name(job.state);
}

std::string with_step(Row r, const std::string& id) {
  return r.step != nullptr ? id + "." + step_name(r.step->id) : id;
}

constexpr std::string_view kNoOwnLimit = "Partition_Limit";
Cell time_limit(Job r) { return has_time_limit(r) ? clock_time(r.job.time_limit) : kNoOwnLimit; }

Cell limit_in_minutes(Job r) {
  return has_time_limit(r) && r.job.time_limit < kForever ? Cell((r.job.time_limit + 59) / 60) : time_limit(r);
}

template <Stream Which>
Cell stream(Row r) {
  return r.step == nullptr ? r.job.stream_path(Which, r.job.context.expand_patterns) : "";
}

template <auto... Members>
Cell total_cpu(Row r) {
  return cpu_time((... + r.total(Members)));
}

Figures figures_of(Row r) {
  return r.step != nullptr ? Figures{spreads_of(*r.step), r.step->tasks, r.job.context.units} : Figures{};
}

template <Metric Of, Statistic Kind>
Cell measured(Row r) {
  return figures_of(r).one(Of, Kind);
}
template <Statistic Kind>
Cell taken_in(Row r) {
  return figures_of(r).taken_in(Kind);
}
template <Statistic Kind>
Cell given_out(Row r) {
  return figures_of(r).given_out(Kind);
}

Cell wckey(Job r) { return shown_wckey(r.job); }

template <auto Name>
Cell asked_frequency(Row r) {
  if (r.step == nullptr) return "Unknown";
  return r.step->id == kBatchStep ? "0" : Name(r.step->cpu_frequency);
}
Cell frequency_not_measured(Row r) { return r.step != nullptr ? Cell(0) : Cell(); }

using enum Metric;
using enum Statistic;

// An abbreviation means the first that it fits. What is always blank is not measured.
constexpr Field<AccountingRow> kFields[] = {
    {report_field("Account", 10), [](Row r) { return Cell(r.job.spec.account); }},
    {report_field("AdminComment", 15), of_job<[](Job r) { return r.spec.admin_comment; }>},
    {report_field("AllocCPUS", 10), [](Row r) { return Cell(held_cpus(r)); }},
    {report_field("AllocNodes", 10), [](Row r) { return Cell(held_nodes(r)); }},
    {report_field("AllocTRES", 10),
     [](Row r) { return Cell(format_tres_by_name(r.held_tres(), r.job.context.units)); }},
    {report_field("AssocID", 7), [](Row r) { return Cell(r.job.job.association); }},
    {report_field("AveCPU", 10), measured<Cpu, Ave>},
    {report_field("AveCPUFreq", 10), frequency_not_measured},
    {report_field("AveDiskRead", 14), measured<Read, Ave>},
    {report_field("AveDiskWrite", 14), measured<Written, Ave>},
    {report_field("AvePages", 10), measured<Pages, Ave>},
    {report_field("AveRSS", 10), measured<Resident, Ave>},
    {report_field("AveVMSize", 10), measured<Virtual, Ave>},
    {report_field("BlockID", 16), always_blank},
    {report_field("Cluster", 10), [](Row r) { return Cell(r.job.context.cluster); }},
    {report_field("Comment", 14), of_job<[](Job r) { return r.spec.comment; }>},
    {report_field("Constraints", 19), of_job<[](Job r) { return r.asked.constraint; }>},
    {report_field("ConsumedEnergy", 14), [](Row r) { return Cell(format_joules(r.joules(), r.job.context.units)); }},
    {report_field("ConsumedEnergyRaw", 17), [](Row r) { return Cell(r.joules()); }},
    {report_field("Container", 19),
     [](Row r) { return Cell(r.step != nullptr ? r.step->container : r.job.spec.container); }},
    {report_field("CPUTime", 10), [](Row r) { return clock_time(cpu_seconds(r)); }},
    {report_field("CPUTimeRAW", 10), [](Row r) { return Cell(cpu_seconds(r)); }},
    {report_field("DBIndex", 10), [](Row r) { return Cell(static_cast<std::uint64_t>(r.job.job.key)); }},
    {report_field("DerivedExitCode", 15), of_job<[](Job r) { return format_exit(r.job.derived_exit); }>},
    {report_field("Elapsed", 10), [](Row r) { return clock_time(r.elapsed()); }},
    {report_field("ElapsedRaw", 10), [](Row r) { return Cell(r.elapsed()); }},
    {report_field("Eligible", 19),
     [](Row r) { return Cell(format_instant(r.step != nullptr ? r.step->start_time : r.job.job.eligible_time)); }},
    {report_field("End", 19), [](Row r) { return Cell(format_instant(r.end())); }},
    {report_field("ExitCode", 8),
     [](Row r) { return Cell(format_exit(r.step != nullptr ? r.step->exit : r.job.job.exit)); }},
    {report_field("Exclusive", 9), of_job<[](Job r) { return r.exclusive(); }>},
    {report_field("Extra", 19), of_job<[](Job r) { return r.spec.extra; }>},
    {report_field("FailedNode", 10), of_job<[](Job r) { return r.job.failed_node; }>},
    {report_field("Flags", 19), of_job<job_flags>},
    {report_field("GID", 6), of_job<[](Job r) { return r.job.owner.gid; }>},
    {report_field("Group", 9), of_job<[](Job r) { return r.job.owner.group; }>},
    {report_field("JobID", -12), [](Row r) { return Cell(with_step(r, r.job.id())); }},
    {report_field("JobIDRaw", -12), [](Row r) { return Cell(with_step(r, std::to_string(r.job.job.id))); }},
    {report_field("JobName Name", 10), [](Row r) { return Cell(r.step != nullptr ? r.step->name : r.job.spec.name); }},
    {report_field("Layout", 9),
     [](Row r) { return r.step != nullptr ? Cell(StepRow{r.job, *r.step}.layout()) : Cell(); }},
    {report_field("Licenses", 10), of_job<[](Job r) { return r.asked.licenses; }>},
    {report_field("MaxDiskRead", 12), measured<Read, Max>},
    {report_field("MaxDiskReadNode", 15), measured<Read, MaxNode>},
    {report_field("MaxDiskReadTask", 15), measured<Read, MaxTask>},
    {report_field("MaxDiskWrite", 12), measured<Written, Max>},
    {report_field("MaxDiskWriteNode", 16), measured<Written, MaxNode>},
    {report_field("MaxDiskWriteTask", 16), measured<Written, MaxTask>},
    {report_field("MaxPages", 8), measured<Pages, Max>},
    {report_field("MaxPagesNode", 12), measured<Pages, MaxNode>},
    {report_field("MaxPagesTask", 14), measured<Pages, MaxTask>},
    {report_field("MaxRSS", 10), measured<Resident, Max>},
    {report_field("MaxRSSNode", 10), measured<Resident, MaxNode>},
    {report_field("MaxRSSTask", 10), measured<Resident, MaxTask>},
    {report_field("MaxVMSize", 10), measured<Virtual, Max>},
    {report_field("MaxVMSizeNode", 14), measured<Virtual, MaxNode>},
    {report_field("MaxVMSizeTask", 14), measured<Virtual, MaxTask>},
    {report_field("McsLabel", 12), of_job<[](Job r) { return r.asked.mcs_label; }>},
    {report_field("MinCPU", 10), measured<Cpu, Min>},
    {report_field("MinCPUNode", 10), measured<Cpu, MinNode>},
    {report_field("MinCPUTask", 10), measured<Cpu, MinTask>},
    {report_field("NCPUS", 10), [](Row r) { return Cell(held_cpus(r)); }},
    {report_field("NNodes", 8),
     [](Row r) { return r.start() != 0 ? Cell(held_nodes(r)) : asked_count<TresType::Node>(r); }},
    {report_field("NodeList", 15), [](Row r) { return Cell(r.node_list()); }},
    {report_field("NTasks", 8), [](Row r) { return r.step != nullptr ? Cell(r.step->tasks) : Cell(); }},
    {report_field("OriginalSLUID", 14), [](Row r) { return Cell(original_sluid_of(r.job.job)); }},
    {report_field("OverSubscribe", 13), of_job<[](Job r) { return r.oversubscribe(); }>},
    {report_field("Partition", 10), of_job<[](Job r) { return r.partition; }>},
    {report_field("Planned Reserved", 10), of_job<[](Job r) { return clock_time(planned(r)); }>},
    {report_field("PlannedCPU ResvCPU", 10), of_job<[](Job r) { return clock_time(planned_cpu(r)); }>},
    {report_field("PlannedCPURAW ResvCPURAW", 13), of_job<planned_cpu>},
    {report_field("Priority", 10), of_job<[](Job r) { return r.job.priority; }>},
    {report_field("QOS", 10), of_job<[](Job r) { return r.qos(); }>},
    {report_field("QOSRAW", 6), of_job<[](Job r) { return r.job.qos; }>},
    {report_field("QOSREQ", 10), of_job<[](Job r) { return r.job.has_default_qos ? "" : r.spec.qos; }>},
    {report_field("Reason", 22), of_job<blocking_reason>},
    {report_field("ReqCPUS", 8), asked_count<TresType::Cpu>},
    {report_field("ReqCPUFreq", 10), asked_frequency<most_frequency_name>},
    {report_field("ReqCPUFreqGov", 13), asked_frequency<asked_governor_name>},
    {report_field("ReqCPUFreqMax", 13), asked_frequency<most_frequency_name>},
    {report_field("ReqCPUFreqMin", 13), asked_frequency<least_frequency_name>},
    {report_field("ReqMem", 10), of_job<[](Job r) {
       return format_megabytes(amount_in(r.requested_tres(), {TresType::Memory}), r.context.units);
     }>},
    {report_field("ReqNodes", 8), asked_count<TresType::Node>},
    {report_field("ReqReservation", 20), of_job<[](Job r) { return r.asked.reservation; }>},
    {report_field("ReqTRES", 10),
     of_job<[](Job r) { return format_tres_by_name(r.requested_tres(), r.context.units); }>},
    {report_field("Reservation", 20), of_job<[](Job r) { return r.job.allocation.reservation; }>},
    {report_field("ReservationId", 8), of_job<[](Job r) {
       return r.job.allocation.reservation_id == 0 ? Cell() : Cell(r.job.allocation.reservation_id);
     }>},
    {report_field("Restarts", 8), of_job<[](Job r) { return r.job.attempt; }>},
    {report_field("SegmentSize", 11), of_job<[](Job r) { return count_or(r.asked.segment, ""); }>},
    {report_field("SLUID", 14), [](Row r) { return Cell(with_step(r, sluid_of(r.job.job))); }},
    {report_field("Start", 19), start},
    {report_field("State", 10), state},
    {report_field("StdErr", 20), stream<Stream::Error>},
    {report_field("StdIn", 20), stream<Stream::Input>},
    {report_field("StdOut", 20), stream<Stream::Output>},
    {report_field("Submit", 19),
     [](Row r) { return Cell(format_instant(r.step != nullptr ? r.step->start_time : r.job.job.submit_time)); }},
    {report_field("SubmitLine", 20),
     [](Row r) { return Cell(r.step != nullptr ? r.step->submit_line : r.job.spec.submit_line); }},
    {report_field("Suspended", 10), [](Row r) { return clock_time(r.suspended()); }},
    {report_field("SystemComment", 15), of_job<system_comment>},
    {report_field("SystemCPU", 10), total_cpu<&Usage::system_cpu_us>},
    {report_field("Timelimit", 10), of_job<time_limit>},
    {report_field("TimelimitRaw", 10), of_job<limit_in_minutes>},
    {report_field("TotalCPU", 10), total_cpu<&Usage::user_cpu_us, &Usage::system_cpu_us>},
    {report_field("TRESUsageInAve", 14), taken_in<Ave>},
    {report_field("TRESUsageInMax", 14), taken_in<Max>},
    {report_field("TRESUsageInMaxNode", 18), taken_in<MaxNode>},
    {report_field("TRESUsageInMaxTask", 18), taken_in<MaxTask>},
    {report_field("TRESUsageInMin", 14), taken_in<Min>},
    {report_field("TRESUsageInMinNode", 18), taken_in<MinNode>},
    {report_field("TRESUsageInMinTask", 18), taken_in<MinTask>},
    {report_field("TRESUsageInTot", 14), taken_in<Tot>},
    {report_field("TRESUsageOutAve", 15), given_out<Ave>},
    {report_field("TRESUsageOutMax", 15), given_out<Max>},
    {report_field("TRESUsageOutMaxNode", 19), given_out<MaxNode>},
    {report_field("TRESUsageOutMaxTask", 19), given_out<MaxTask>},
    {report_field("TRESUsageOutMin", 15), given_out<Min>},
    {report_field("TRESUsageOutMinNode", 19), given_out<MinNode>},
    {report_field("TRESUsageOutMinTask", 19), given_out<MinTask>},
    {report_field("TRESUsageOutTot", 15), given_out<Tot>},
    {report_field("UID", 6), of_job<[](Job r) { return r.job.owner.uid; }>},
    {report_field("User", 9), of_job<[](Job r) { return r.job.owner.user; }>},
    {report_field("UserCPU", 10), total_cpu<&Usage::user_cpu_us>},
    {report_field("WCKey", 10), of_job<wckey>},
    {report_field("WCKeyID", 10), of_job<[](Job r) { return r.job.wckey; }>},
    {report_field("WorkDir", 20), of_job<[](Job r) { return r.spec.work_dir; }>},
};

}  // namespace

Catalogue accounting_fields() { return catalogue_of<Field<AccountingRow>>(kFields); }

}  // namespace sluice::render
