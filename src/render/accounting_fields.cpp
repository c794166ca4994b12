#include "render/accounting_fields.h"

#include <algorithm>

#include "base/text.h"
#include "base/time.h"
#include "model/job_tres.h"
#include "render/report.h"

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

Instant clipped(Row r, Instant when) { return when == 0 ? 0 : std::clamp(when, r.clip.since, r.clip.until); }

Instant start_of(Row r) {
  if (r.step != nullptr) return r.step->start_time;
  return r.job.started() ? r.job.job.start_time : 0;
}

Instant end_of(Row r) {
  if (r.step != nullptr) return r.step->end_time;
  return is_over(r.job.job.state) ? r.job.job.end_time : 0;
}

Cell start(Row r) { return format_instant(clipped(r, start_of(r)), is_over(r.job.job.state) ? "None" : "Unknown"); }

Cell end(Row r) {
  const bool runs_past_clip = end_of(r) == 0 && start_of(r) != 0 && r.clip.until <= r.job.context.now;
  return format_instant(runs_past_clip ? r.clip.until : clipped(r, end_of(r)));
}

Seconds elapsed_of(Row r) {
  if (start_of(r) == 0) return 0;
  const auto now = r.job.context.now;
  const auto whole = r.step != nullptr ? StepRow{r.job, *r.step}.elapsed() : elapsed(r.job.job, now);
  return std::min(whole, std::max<Seconds>(clipped(r, end_of(r) != 0 ? end_of(r) : now) - clipped(r, start_of(r)), 0));
}

Seconds suspended(Row r) {
  const auto& job = r.job.job;
  if (r.step != nullptr && r.step->id != kBatchStep) return 0;
  return job.suspended_for + (job.state == JobState::Suspended ? r.job.context.now - job.suspend_time : 0);
}

// From when it could have started until it did, or ended without starting.
Seconds planned(Job r) {
  const auto until = r.started() ? r.job.start_time : is_over(r.job.state) ? r.job.end_time : r.context.now;
  return r.job.eligible_time == 0 ? 0 : std::max<Seconds>(until - r.job.eligible_time, 0);
}
Seconds planned_cpu(Job r) { return planned(r) * requested_cpus(r.asked); }

TresList allocated(Row r) { return r.step != nullptr ? StepRow{r.job, *r.step}.tres() : r.job.allocated_tres(); }
TresList requested(Row r) { return r.step != nullptr ? allocated(r) : r.job.requested_tres(); }
Seconds cpu_seconds(Row r) { return elapsed_of(r) * static_cast<Seconds>(amount_in(allocated(r), {TresType::Cpu})); }

Cell state(Row r) {
  if (r.step != nullptr) return state_name(r.step->state);
  const auto& job = r.job.job;
  if (job.state == JobState::Cancelled && job.cancelled_by) return format("CANCELLED by {}", *job.cancelled_by);
  return state_name(job.state);
}

Cell node_list(Row r) {
  if (r.step != nullptr) return r.step->node_list;
  return r.job.started() ? r.job.job.allocation.node_list : "None assigned";
}

std::string with_step(Row r, std::string id) { return r.step != nullptr ? id + "." + step_name(r.step->id) : id; }

Cell limit_in_minutes(Job r) { return r.job.time_limit >= kForever ? "UNLIMITED" : Cell((r.job.time_limit + 59) / 60); }

template <Stream Which>
Cell stream(Row r) {
  return r.step == nullptr ? r.job.stream_path(Which, r.job.context.expand_patterns) : "";
}

// A step's own, or the sum of a job's steps.
template <auto... Members>
Cell total_cpu(Row r) {
  std::uint64_t total = 0;
  for (const auto& step : r.step != nullptr ? std::span(r.step, 1) : r.steps) total += (... + (step.usage.*Members));
  return cpu_time(total);
}

// A step's record has the sums over its tasks, and the highest RSS. So the mean of the first is known, and the maximum
// of the second; the other figures are only known, and only shown, where the step has one task.
enum class Known { Always, ForOneTask, ForOneNode };

template <Known When, Cell (*Get)(Row)>
Cell measured(Row r) {
  if (r.step == nullptr || !is_over(r.step->state) || r.step->tasks == 0) return {};
  const bool known = When == Known::Always || (When == Known::ForOneTask ? r.step->tasks : r.step->nodes) == 1;
  return known ? Get(r) : Cell();
}

template <auto Member>
Cell bytes_per_task(Row r) {
  return format_bytes(r.step->usage.*Member / r.step->tasks, r.job.context.units);
}
Cell highest_rss(Row r) { return format_bytes(r.step->usage.max_rss_bytes, r.job.context.units); }

Cell cpu_per_task(Row r) {
  const auto& usage = r.step->usage;
  return clock_time(static_cast<Seconds>((usage.user_cpu_us + usage.system_cpu_us) / r.step->tasks / 1'000'000));
}

Cell usage_in_mean(Row r) {
  const auto memory = r.step->tasks == 1 ? ",mem=" + highest_rss(r).text() : "";
  return format("cpu={},fs/disk={}{}", cpu_per_task(r).text(), r.step->usage.read_bytes / r.step->tasks, memory);
}

Cell usage_in_total(Row r) {
  if (r.step->tasks == 1) return usage_in_mean(r);
  const auto& usage = r.step->usage;
  const auto seconds = static_cast<Seconds>((usage.user_cpu_us + usage.system_cpu_us) / 1'000'000);
  return format("cpu={},fs/disk={}", format_duration_padded(seconds), usage.read_bytes);
}

Cell usage_in_highest(Row r) { return r.step->tasks == 1 ? usage_in_mean(r) : "mem=" + highest_rss(r).text(); }
Cell usage_out_mean(Row r) { return format("fs/disk={}", r.step->usage.written_bytes / r.step->tasks); }
Cell usage_out_total(Row r) { return format("fs/disk={}", r.step->usage.written_bytes); }

// History is read without the scheduler, so this is as much as a pending job's record tells.
Reason obstacle_of(Job r) {
  if (r.job.hold == Hold::User) return Reason::JobHeldUser;
  if (r.job.hold != Hold::None) return r.job.hold == Hold::Admin ? Reason::JobHeldAdmin : Reason::JobHeldRequeued;
  if (!r.job.dependencies.terms.empty()) return Reason::Dependency;
  return r.spec.begin > r.context.now ? Reason::BeginTime : r.job.reason;
}

Cell frequency_not_asked(Row /*row*/) { return "Unknown"; }

using enum Known;
constexpr auto kOnlyNode = measured<ForOneNode, node_list>;
constexpr auto kOnlyTask = measured<ForOneTask, always_zero>;

// An abbreviation means the first that it fits. What is always blank is not measured.
constexpr Field<AccountingRow> kFields[] = {
    {report_field("Account", 10), [](Row r) { return Cell(r.job.spec.account); }},
    {report_field("AdminComment", 15), of_job<[](Job r) { return r.spec.admin_comment; }>},
    {report_field("AllocCPUS", 10), [](Row r) { return Cell(amount_in(allocated(r), {TresType::Cpu})); }},
    {report_field("AllocNodes", 10), [](Row r) { return Cell(amount_in(allocated(r), {TresType::Node})); }},
    {report_field("AllocTRES", 10), [](Row r) { return Cell(format_tres_by_name(allocated(r), r.job.context.units)); }},
    {report_field("AssocID", 7), always_zero},
    {report_field("AveCPU", 10), measured<Always, cpu_per_task>},
    {report_field("AveCPUFreq", 10), always_blank},
    {report_field("AveDiskRead", 14), measured<Always, bytes_per_task<&Usage::read_bytes>>},
    {report_field("AveDiskWrite", 14), measured<Always, bytes_per_task<&Usage::written_bytes>>},
    {report_field("AvePages", 10), always_blank},
    {report_field("AveRSS", 10), measured<ForOneTask, highest_rss>},
    {report_field("AveVMSize", 10), always_blank},
    {report_field("BlockID", 16), always_blank},
    {report_field("Cluster", 10), [](Row r) { return Cell(r.job.context.cluster); }},
    {report_field("Comment", 14), of_job<[](Job r) { return r.spec.comment; }>},
    {report_field("Constraints", 19), of_job<[](Job r) { return r.asked.constraint; }>},
    {report_field("ConsumedEnergy", 14), always_zero},
    {report_field("ConsumedEnergyRaw", 17), always_zero},
    {report_field("Container", 19), always_blank},
    {report_field("CPUTime", 10), [](Row r) { return clock_time(cpu_seconds(r)); }},
    {report_field("CPUTimeRAW", 10), [](Row r) { return Cell(cpu_seconds(r)); }},
    {report_field("DBIndex", 10), [](Row r) { return Cell(static_cast<std::uint64_t>(r.job.job.key)); }},
    {report_field("DerivedExitCode", 15), of_job<[](Job r) { return format_exit(r.job.derived_exit); }>},
    {report_field("Elapsed", 10), [](Row r) { return clock_time(elapsed_of(r)); }},
    {report_field("ElapsedRaw", 10), [](Row r) { return Cell(elapsed_of(r)); }},
    {report_field("Eligible", 19),
     [](Row r) { return Cell(format_instant(r.step != nullptr ? r.step->start_time : r.job.job.eligible_time)); }},
    {report_field("End", 19), end},
    {report_field("ExitCode", 8),
     [](Row r) { return Cell(format_exit(r.step != nullptr ? r.step->exit : r.job.job.exit)); }},
    {report_field("Exclusive", 9), of_job<[](Job r) { return r.exclusive(); }>},
    {report_field("Extra", 19), of_job<[](Job r) { return r.spec.extra; }>},
    {report_field("FailedNode", 10), always_blank},
    {report_field("Flags", 19), always_blank},
    {report_field("GID", 6), of_job<[](Job r) { return r.job.owner.gid; }>},
    {report_field("Group", 9), of_job<[](Job r) { return r.job.owner.group; }>},
    {report_field("JobID", -12), [](Row r) { return Cell(with_step(r, r.job.id())); }},
    {report_field("JobIDRaw", -12), [](Row r) { return Cell(with_step(r, std::to_string(r.job.job.id))); }},
    {report_field("JobName Name", 10), [](Row r) { return Cell(r.step != nullptr ? r.step->name : r.job.spec.name); }},
    {report_field("Layout", 9),
     [](Row r) { return r.step != nullptr ? Cell(StepRow{r.job, *r.step}.layout()) : Cell(); }},
    {report_field("Licenses", 10), of_job<[](Job r) { return r.asked.licenses; }>},
    {report_field("MaxDiskRead", 12), measured<ForOneTask, bytes_per_task<&Usage::read_bytes>>},
    {report_field("MaxDiskReadNode", 15), kOnlyNode},
    {report_field("MaxDiskReadTask", 15), kOnlyTask},
    {report_field("MaxDiskWrite", 12), measured<ForOneTask, bytes_per_task<&Usage::written_bytes>>},
    {report_field("MaxDiskWriteNode", 16), kOnlyNode},
    {report_field("MaxDiskWriteTask", 16), kOnlyTask},
    {report_field("MaxPages", 8), always_blank},
    {report_field("MaxPagesNode", 12), always_blank},
    {report_field("MaxPagesTask", 14), always_blank},
    {report_field("MaxRSS", 10), measured<Always, highest_rss>},
    {report_field("MaxRSSNode", 10), kOnlyNode},
    {report_field("MaxRSSTask", 10), kOnlyTask},
    {report_field("MaxVMSize", 10), always_blank},
    {report_field("MaxVMSizeNode", 14), always_blank},
    {report_field("MaxVMSizeTask", 14), always_blank},
    {report_field("McsLabel", 12), always_blank},
    {report_field("MinCPU", 10), measured<ForOneTask, cpu_per_task>},
    {report_field("MinCPUNode", 10), kOnlyNode},
    {report_field("MinCPUTask", 10), kOnlyTask},
    {report_field("NCPUS", 10), [](Row r) { return Cell(amount_in(allocated(r), {TresType::Cpu})); }},
    {report_field("NNodes", 8),
     [](Row r) { return Cell(amount_in(start_of(r) != 0 ? allocated(r) : requested(r), {TresType::Node})); }},
    {report_field("NodeList", 15), node_list},
    {report_field("NTasks", 8), [](Row r) { return r.step != nullptr ? Cell(r.step->tasks) : Cell(); }},
    {report_field("OriginalSLUID", 14), always_blank},
    {report_field("OverSubscribe", 13), of_job<[](Job r) { return r.oversubscribe(); }>},
    {report_field("Partition", 10), of_job<[](Job r) { return r.partition; }>},
    {report_field("Planned Reserved", 10), of_job<[](Job r) { return clock_time(planned(r)); }>},
    {report_field("PlannedCPU ResvCPU", 10), of_job<[](Job r) { return clock_time(planned_cpu(r)); }>},
    {report_field("PlannedCPURAW ResvCPURAW", 13), of_job<planned_cpu>},
    {report_field("Priority", 10), of_job<[](Job r) { return r.job.priority; }>},
    {report_field("QOS", 10), of_job<[](Job r) { return r.qos(); }>},
    {report_field("QOSRAW", 6), always_blank},
    {report_field("QOSREQ", 10), of_job<[](Job r) { return r.spec.qos; }>},
    {report_field("Reason", 22), of_job<blocking_reason>},
    {report_field("ReqCPUS", 8), [](Row r) { return Cell(amount_in(requested(r), {TresType::Cpu})); }},
    {report_field("ReqCPUFreq", 10), frequency_not_asked},
    {report_field("ReqCPUFreqGov", 13), frequency_not_asked},
    {report_field("ReqCPUFreqMax", 13), frequency_not_asked},
    {report_field("ReqCPUFreqMin", 13), frequency_not_asked},
    {report_field("ReqMem", 10), of_job<[](Job r) {
       return format_megabytes(amount_in(r.requested_tres(), {TresType::Memory}), r.context.units);
     }>},
    {report_field("ReqNodes", 8), [](Row r) { return Cell(amount_in(requested(r), {TresType::Node})); }},
    {report_field("ReqReservation", 20), of_job<[](Job r) { return r.asked.reservation; }>},
    {report_field("ReqTRES", 10),
     of_job<[](Job r) { return format_tres_by_name(r.requested_tres(), r.context.units); }>},
    {report_field("Reservation", 20), of_job<[](Job r) { return r.job.allocation.reservation; }>},
    {report_field("ReservationId", 8), always_blank},
    {report_field("Restarts", 8), of_job<[](Job r) { return r.job.attempt; }>},
    {report_field("SegmentSize", 11), always_blank},
    {report_field("SLUID", 14), always_blank},
    {report_field("Start", 19), start},
    {report_field("State", 10), state},
    {report_field("StdErr", 20), stream<Stream::Error>},
    {report_field("StdIn", 20), stream<Stream::Input>},
    {report_field("StdOut", 20), stream<Stream::Output>},
    {report_field("Submit", 19),
     [](Row r) { return Cell(format_instant(r.step != nullptr ? r.step->start_time : r.job.job.submit_time)); }},
    {report_field("SubmitLine", 20),
     [](Row r) { return Cell(r.step != nullptr ? r.step->submit_line : r.job.spec.submit_line); }},
    {report_field("Suspended", 10), [](Row r) { return clock_time(suspended(r)); }},
    {report_field("SystemComment", 15), of_job<[](Job r) { return r.job.failure; }>},
    {report_field("SystemCPU", 10), total_cpu<&Usage::system_cpu_us>},
    {report_field("Timelimit", 10), of_job<[](Job r) { return clock_time(r.job.time_limit); }>},
    {report_field("TimelimitRaw", 10), of_job<limit_in_minutes>},
    {report_field("TotalCPU", 10), total_cpu<&Usage::user_cpu_us, &Usage::system_cpu_us>},
    {report_field("TRESUsageInAve", 14), measured<Always, usage_in_mean>},
    {report_field("TRESUsageInMax", 14), measured<Always, usage_in_highest>},
    {report_field("TRESUsageInMaxNode", 18), always_blank},
    {report_field("TRESUsageInMaxTask", 18), always_blank},
    {report_field("TRESUsageInMin", 14), measured<ForOneTask, usage_in_mean>},
    {report_field("TRESUsageInMinNode", 18), always_blank},
    {report_field("TRESUsageInMinTask", 18), always_blank},
    {report_field("TRESUsageInTot", 14), measured<Always, usage_in_total>},
    {report_field("TRESUsageOutAve", 15), measured<Always, usage_out_mean>},
    {report_field("TRESUsageOutMax", 15), measured<ForOneTask, usage_out_total>},
    {report_field("TRESUsageOutMaxNode", 19), always_blank},
    {report_field("TRESUsageOutMaxTask", 19), always_blank},
    {report_field("TRESUsageOutMin", 15), measured<ForOneTask, usage_out_total>},
    {report_field("TRESUsageOutMinNode", 19), always_blank},
    {report_field("TRESUsageOutMinTask", 19), always_blank},
    {report_field("TRESUsageOutTot", 15), measured<Always, usage_out_total>},
    {report_field("UID", 6), of_job<[](Job r) { return r.job.owner.uid; }>},
    {report_field("User", 9), of_job<[](Job r) { return r.job.owner.user; }>},
    {report_field("UserCPU", 10), total_cpu<&Usage::user_cpu_us>},
    {report_field("WCKey", 10), of_job<[](Job r) { return r.spec.wckey; }>},
    {report_field("WCKeyID", 10), of_job<[](Job) { return 0; }>},
    {report_field("WorkDir", 20), of_job<[](Job r) { return r.spec.work_dir; }>},
};

}  // namespace

Catalogue accounting_fields() { return catalogue_of<Field<AccountingRow>>(kFields); }

std::string blocking_reason(const JobRow& row) {
  using enum Reason;
  constexpr Reason kNotBlocking[] = {Priority, Resources, NonZeroExitCode, RaisedSignal, TimeLimit};
  const auto reason = row.job.state == JobState::Pending ? obstacle_of(row) : row.job.reason;
  return std::string(reason_name(std::ranges::count(kNotBlocking, reason) == 0 ? reason : None));
}

}  // namespace sluice::render
