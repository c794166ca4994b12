#include "render/job_fields.h"

#include <algorithm>

#include "base/text.h"
#include "base/time.h"
#include "model/buffer_request.h"
#include "model/job_environment.h"
#include "model/sluid.h"
#include "render/federation_fields.h"

namespace sluice::render {
namespace {

using Job = const JobRow&;
using Step = const StepRow&;

Cell duration(Seconds seconds) { return {seconds, format_duration}; }

// What is unknown sorts last.
Cell instant(Instant when) {
  return {when == 0 ? kForever : when, [](Instant known) { return format_instant(known, "N/A"); }};
}

Cell megabytes(Job r, Megabytes size) {
  return {static_cast<std::int64_t>(size), format_megabytes(size, r.context.units)};
}

Cell or_not_available(std::string_view text) { return text_or(text, "N/A"); }
template <std::string (*Get)(const JobRecord&, bool), bool AsNumbers>
Cell in_federation(Job r) {
  return text_or(Get(r.job, AsNumbers), "NA");
}
Cell cluster_of(Job r) { return r.view.cluster.empty() ? r.context.cluster : r.view.cluster; }

Cell task_list(Job r) { return r.job.array ? Cell(r.first_task(), r.task_list()) : Cell(-1, "N/A"); }

Cell end_time(Job r) { return r.end_time() >= kForever ? Cell(kForever, "NONE") : instant(r.end_time()); }

Cell time_left(Job r) {
  if (r.job.time_limit >= kForever) return duration(kForever);
  const auto left = r.job.time_limit - elapsed(r.job, r.context.now);
  return left < 0 ? Cell(left, "INVALID") : duration(left);
}

Cell pending_time(Job r) {
  const auto until = r.started() ? r.job.start_time : is_over(r.job.state) ? r.job.end_time : r.context.now;
  return std::max<Seconds>(until - r.job.submit_time, 0);
}

Cell priority_fraction(Job r) {
  return {r.priority(),
          [](std::int64_t priority) { return format("{:.14f}", static_cast<double>(priority) / kUnlimited); }};
}

Cell nodes_or_reason(Job r) {
  using enum JobState;
  constexpr JobState kExplained[] = {Pending, Expediting, SpecialExit, ReservationDeleted,
                                     Failed,  Timeout,    Deadline,    OutOfMemory};
  if (std::ranges::count(kExplained, shown_state(r.job)) == 0) return Cell::hosts(r.node_list());
  return "(" + r.reason() + ")";
}

template <Stream Which>
Cell stream(Job r) {
  return or_not_available(r.stream_path(Which, r.context.expand_patterns));
}

// Slurm lets a duration overflow its column, since a part of one would read as another.
constexpr FieldInfo uncut(FieldInfo field) {
  field.overflows = true;
  return field;
}

constexpr Field<JobRow> kJobFields[] = {
    {{"Account", 'a', "ACCOUNT"}, [](Job r) { return or_null(r.spec.account); }},
    {{"AccrueTime", 0, "ACCRUE_TIME"}, [](Job r) { return instant(accrue_time(r.job)); }},
    {{"admin_comment AdminComment", 0, "ADMIN_COMMENT"}, [](Job r) { return or_null(r.spec.admin_comment); }},
    {{"AllocNodes", 0, "ALLOC_NODES"}, [](Job r) { return or_null(r.spec.submit_host); }},
    {{"AllocSID", 0, "ALLOC_SID"}, [](Job r) { return Cell(r.spec.submit_session); }},
    {{"ArrayJobID", 'F', "ARRAY_JOB_ID"}, [](Job r) { return Cell(r.base_id()); }},
    {{"ArrayTaskID", 'K', "ARRAY_TASK_ID"}, task_list},
    {{"AssocID", 0, "ASSOC_ID"}, [](Job r) { return Cell(r.job.association); }},
    {{"BatchFlag", 0, "BATCH_FLAG"}, [](Job r) { return Cell(r.spec.kind == JobKind::Batch); }},
    {{"BatchHost", 'B', "EXEC_HOST"}, [](Job r) { return text_or(r.batch_host(), "n/a"); }},
    {{"BoardsPerNode", 0, "BOARDS_PER_NODE"}, always_zero},
    {{"BurstBuffer", 0, "BURST_BUFFER"}, [](Job r) { return or_null(r.spec.burst_buffer); }},
    {{"BurstBufferState", 0, "BURST_BUFFER_STATE"}, [](Job r) { return or_null(buffer_state_name(r.job)); }},
    {{"Cluster", 0, "CLUSTER"}, cluster_of},
    {{"ClusterFeature", 0, "CLUSTER_FEATURES"}, [](Job r) { return or_null(r.spec.cluster_constraint); }},
    {{"Command", 'o', "COMMAND"}, [](Job r) { return or_null(r.command()); }},
    {{"Comment", 'k', "COMMENT"}, [](Job r) { return or_null(r.spec.comment); }},
    {{"Container", 0, "CONTAINER"}, [](Job r) { return or_null(r.spec.container); }},
    {{"ContainerID", 0, "CONTAINERID"}, [](Job r) { return or_null(r.spec.container_id); }},
    {{"ContainerType", 0, "CONTAINER_TYPE"}, [](Job r) { return or_null(r.spec.container_type); }},
    {{"Contiguous", 'O', "CONTIGUOUS"}, [](Job r) { return Cell(r.asked.contiguous); }},
    {{"Cores", 'I', "CORES_PER_SOCKET"}, [](Job r) { return count_or(r.asked.cores_per_socket, "*"); }},
    {{"CoreSpec", 'X', "CORE_SPEC"},
     [](Job r) { return r.asked.specialized_cores ? Cell(*r.asked.specialized_cores) : "N/A"; }},
    {{"cpus-per-task CPUsPerTask", 0, "CPUS_PER_TASK"},
     [](Job r) { return Cell(std::max(r.asked.cpus_per_task, 1U)); }},
    {{"cpus-per-tres", 0, "CPUS_PER_TRES"}, [](Job r) { return or_not_available(r.cpus_per_tres()); }},
    {{"CronJob", 0, "CRON_JOB"}, [](Job r) { return Cell(r.spec.cron.empty() ? "No" : "Yes"); }},
    {{"Deadline", 0, "DEADLINE"}, [](Job r) { return instant(r.spec.deadline); }},
    {{"DelayBoot", 0, "DELAY_BOOT"}, [](Job r) -> Cell { return duration(r.spec.delay_boot.value_or(0)); }},
    {{"Dependency", 'E', "DEPENDENCY"}, [](Job r) { return or_null(to_string(r.job.dependencies)); }},
    {{"DerivedEC", 0, "DERIVED_EC"}, [](Job r) { return Cell(format_exit(r.job.derived_exit)); }},
    {{"EligibleTime", 0, "ELIGIBLE_TIME"}, [](Job r) { return instant(r.job.eligible_time); }},
    {{"EndTime", 'e', "END_TIME"}, end_time},
    {{"Exclusive", 0, "EXCLUSIVE"}, [](Job r) { return Cell(r.exclusive()); }},
    {{"ExcNodes", 'x', "EXC_NODES"}, [](Job r) { return Cell::hosts(r.asked.excluded_nodes); }},
    {{"exit_code", 0, "EXIT_CODE"}, [](Job r) { return Cell(format_exit(r.job.exit)); }},
    {{"Feature", 'f', "FEATURES"}, [](Job r) { return or_null(r.asked.constraint); }},
    {{"GroupID", 'G', "GROUP"}, [](Job r) { return Cell(r.job.owner.gid); }},
    {{"GroupName", 'g', "GROUP"}, [](Job r) { return Cell(r.job.owner.group); }},
    {{"HetJobID", 0, "HET_JOB_ID"}, [](Job r) { return r.job.het ? Cell(r.job.het->leader) : "N/A"; }},
    {{"HetJobIDSet", 0, "HET_JOB_ID_SET"}, [](Job r) { return r.job.het ? Cell(r.het_id_set()) : "N/A"; }},
    {{"HetJobOffset", 0, "HET_JOB_OFFSET"}, [](Job r) { return r.job.het ? Cell(r.job.het->offset) : "N/A"; }},
    {{"JobArrayID", 'i', "JOBID"}, [](Job r) { return Cell(r.id_rank(), r.id()); }},
    {{"JobID", 'A', "JOBID"}, [](Job r) { return Cell(r.job.id); }},
    {{"LastSchedEval", 0, "LAST_SCHED_EVAL"}, [](Job r) { return instant(r.last_evaluated()); }},
    {{"Licenses", 'W', "LICENSES"}, [](Job r) { return or_null(r.asked.licenses); }},
    {{"LicensesAlloc", 0, "LICENSES_ALLOC"}, [](Job r) { return or_null(r.held_licenses()); }},
    {{"MaxCPUs", 0, "MAX_CPUS"}, [](Job r) { return Cell(r.cpu_count()); }},
    {{"MaxNodes", 0, "MAX_NODES"},
     [](Job r) { return Cell(std::max(r.started() ? 0 : r.asked.max_nodes, r.node_count())); }},
    {{"MCSLabel", 0, "MCSLABEL"}, [](Job r) { return or_null(r.asked.mcs_label); }},
    {{"mem-per-tres", 0, "MEM_PER_TRES"}, [](Job r) { return or_not_available(r.memory_per_tres()); }},
    {{"MinCpus", 'c', "MIN_CPUS"}, [](Job r) { return Cell(r.min_cpus_per_node()); }},
    {{"MinMemory", 'm', "MIN_MEMORY"}, [](Job r) { return megabytes(r, r.min_memory()); }},
    {uncut({"MinTime", 0, "TIME_MIN"}), [](Job r) { return duration(r.spec.time_min); }},
    {{"MinTmpDisk", 'd', "MIN_TMP_DISK"}, [](Job r) { return megabytes(r, r.asked.tmp_disk); }},
    {{"Name", 'j', "NAME"}, [](Job r) { return Cell(r.spec.name); }},
    {{"Network", 0, "NETWORK"}, [](Job r) { return or_null(r.spec.network); }},
    {{"Nice", 'y', "NICE"}, [](Job r) { return Cell(r.spec.nice); }},
    {{"NodeList", 'N', "NODELIST"}, [](Job r) { return Cell::hosts(r.node_list()); }},
    {{"NTPerBoard", 0, "NTASKS_PER_BOARD"}, always_zero},
    {{"NTPerCore", 0, "NTASKS_PER_CORE"}, [](Job r) { return count_or(r.asked.tasks_per_core, "N/A"); }},
    {{"NTPerNode", 0, "NTASKS_PER_NODE"}, [](Job r) { return Cell(r.asked.tasks_per_node); }},
    {{"NTPerSocket", 0, "NTASKS_PER_SOCKET"}, [](Job r) { return count_or(r.asked.tasks_per_socket, "N/A"); }},
    {{"NumCPUs", 'C', "CPUS"}, [](Job r) { return Cell(r.cpu_count()); }},
    {{"NumNodes", 'D', "NODES"}, [](Job r) { return Cell(r.node_count()); }},
    {{"NumTasks", 0, "TASKS"}, [](Job r) { return Cell(r.task_count()); }},
    {{"Origin", 0, "ORIGIN"}, in_federation<origin_name, false>},
    {{"OriginRaw", 0, "ORIGIN_RAW"}, in_federation<origin_name, true>},
    {{"OverSubscribe", 'h', "OVER_SUBSCRIBE"}, [](Job r) { return Cell(r.oversubscribe()); }},
    {{"Partition", 'P', "PARTITION"}, [](Job r) { return Cell(r.partition); }},
    {{"PendingTime", 0, "PENDING_TIME"}, pending_time},
    {{"PreemptTime", 0, "PREEMPT_TIME"}, [](Job r) { return instant(r.job.preempted ? r.job.preempted->time : 0); }},
    {{"Prefer", 0, "PREFER"}, [](Job r) { return or_null(r.asked.prefer); }},
    {{"Priority", 'p', "PRIORITY"}, priority_fraction},
    {{"PriorityLong", 'Q', "PRIORITY"}, [](Job r) { return Cell(r.priority()); }},
    {{"Profile", 0, "PROFILE"}, [](Job r) { return text_or(r.spec.profile, "NotSet"); }},
    {{"QOS", 'q', "QOS"}, [](Job r) { return Cell(r.qos()); }},
    {{"Reason", 'r', "REASON"}, [](Job r) { return Cell(r.reason()); }},
    {{"ReasonList", 'R', "NODELIST(REASON)"}, nodes_or_reason},
    {{"Reboot", 0, "REBOOT"}, [](Job r) -> Cell { return r.spec.reboot ? 1 : 0; }},
    {{"ReqNodes", 'n', "REQ_NODES"}, [](Job r) { return Cell::hosts(r.asked.required_nodes); }},
    {{"ReqSwitch", 0, "REQ_SWITCH"}, [](Job r) -> Cell { return r.asked.switches; }},
    {{"Requeue", 0, "REQUEUE"}, [](Job r) { return Cell(r.may_requeue()); }},
    {{"Reservation", 'v', "RESERVATION"}, [](Job r) { return or_null(reservation_of(r.job)); }},
    {{"ResizeTime", 0, "RESIZE_TIME"}, always_not_available},
    {{"RestartCnt", 0, "RESTART_COUNT"}, [](Job r) { return Cell(r.job.attempt); }},
    {{"SchedNodes", 'Y', "SCHEDNODES"}, [](Job r) { return or_null(r.view.expected_nodes); }},
    {{"SCT", 'z', "S:C:T"}, [](Job r) { return Cell(r.shape()); }},
    {{"SegmentSize", 0, "SEGMENT_SIZE"}, [](Job r) -> Cell { return r.asked.segment; }},
    {{"SiblingsActive", 0, "ACTIVE_SIBLINGS"}, in_federation<active_siblings, false>},
    {{"SiblingsActiveRaw", 0, "ACTIVE_SIBLINGS_RAW"}, in_federation<active_siblings, true>},
    {{"SiblingsViable", 0, "VIABLE_SIBLINGS"}, in_federation<viable_siblings, false>},
    {{"SiblingsViableRaw", 0, "VIABLE_SIBLINGS_RAW"}, in_federation<viable_siblings, true>},
    {{"Sluid", 's', "SLUID"}, [](const JobRow& r) { return Cell(sluid_of(r.job)); }},
    {{"Sockets", 'H', "SOCKETS_PER_NODE"}, [](Job r) { return count_or(r.asked.sockets_per_node, "*"); }},
    {{"SPerBoard", 0, "SOCKETS_PER_BOARD"}, always_zero},
    {{"StartTime", 'S', "START_TIME"}, [](Job r) { return instant(r.start_time()); }},
    {{"State", 'T', "STATE"}, [](Job r) { return Cell(state_name(shown_state(r.job))); }},
    {{"StateCompact", 't', "ST"}, [](Job r) { return Cell(state_code(shown_state(r.job))); }},
    {{"StdErr", 0, "STDERR"}, stream<Stream::Error>},
    {{"StdIn", 0, "STDIN"}, stream<Stream::Input>},
    {{"StdOut", 0, "STDOUT"}, stream<Stream::Output>},
    {{"SubmitTime", 'V', "SUBMIT_TIME"}, [](Job r) { return instant(r.job.submit_time); }},
    {{"system_comment SystemComment", 0, "SYSTEM_COMMENT"}, [](Job r) { return or_null(r.job.failure); }},
    {{"Threads", 'J', "THREADS_PER_CORE"}, [](Job r) { return count_or(r.asked.threads_per_core, "*"); }},
    {uncut({"TimeLeft", 'L', "TIME_LEFT"}), time_left},
    {uncut({"TimeLimit", 'l', "TIME_LIMIT"}), [](Job r) { return duration(r.job.time_limit); }},
    {uncut({"TimeUsed", 'M', "TIME"}), [](Job r) { return duration(elapsed(r.job, r.context.now)); }},
    {{"tres-alloc tres", 0, "TRES_ALLOC"},
     [](Job r) { return Cell(format_tres(r.started() ? r.allocated_tres() : r.requested_tres(), r.context.units)); }},
    {{"tres-bind", 0, "TRES_BIND"}, [](Job r) { return or_not_available(r.spec.gres_binding); }},
    {{"tres-freq", 0, "TRES_FREQ"},
     [](Job r) { return Cell(r.spec.gpu_frequency.empty() ? "N/A" : "gpu:" + r.spec.gpu_frequency); }},
    {{"tres-per-job", 0, "TRES_PER_JOB"}, [](Job r) { return or_not_available(r.asked.tres_per_job); }},
    {{"tres-per-node gres", 'b', "TRES_PER_NODE"}, [](Job r) { return or_not_available(r.asked.tres_per_node); }},
    {{"tres-per-socket", 0, "TRES_PER_SOCKET"}, [](Job r) { return or_not_available(r.asked.tres_per_socket); }},
    {{"tres-per-task", 0, "TRES_PER_TASK"}, [](Job r) { return or_not_available(tres_per_task(r.asked)); }},
    {{"UserID", 'U', "UID"}, [](Job r) { return Cell(r.job.owner.uid); }},
    {{"UserName", 'u', "USER"}, [](Job r) { return Cell(r.job.owner.user); }},
    {{"Wait4Switch", 0, "WAIT4SWITCH"}, [](Job r) -> Cell { return format_duration(r.asked.switch_wait.value_or(0)); }},
    {{"WCKey", 'w', "WCKEY"}, [](Job r) { return or_null(shown_wckey(r.job)); }},
    {{"WorkDir", 'Z', "WORK_DIR"}, [](Job r) { return Cell(r.spec.work_dir); }},
};

// Only the batch step's files are on record.
template <Stream Which>
Cell step_stream(Step r) {
  return r.step.id == kBatchStep ? stream<Which>(r.job) : "N/A";
}

constexpr Field<StepRow> kStepFields[] = {
    {{"ArrayJobID", 0, "ARRAY_JOB_ID"}, [](Step r) { return Cell(r.job.job.array ? r.job.base_id() : 0); }},
    {{"ArrayTaskID", 0, "ARRAY_TASK_ID"}, [](Step r) { return task_list(r.job); }},
    {{"Cluster", 0, "CLUSTER"}, [](Step r) { return cluster_of(r.job); }},
    {{"Container", 0, "CONTAINER"}, [](Step r) { return or_null(r.step.container); }},
    {{"ContainerID", 0, "CONTAINERID"}, [](Step r) { return or_null(r.step.container_id); }},
    {{"ContainerType", 0, "CONTAINER_TYPE"}, [](Step r) { return or_null(r.step.container_type); }},
    {{"CPUFreq", 0, "CPU_FREQ"}, always_not_available},
    {{"cpus-per-tres", 0, "CPUS_PER_TRES"}, always_null},
    {{"JobID", 0, "JOB_ID"}, [](Step r) { return Cell(r.job.job.id); }},
    {{"mem-per-tres", 0, "MEM_PER_TRES"}, always_null},
    {{"Network", 0, "NETWORK"}, always_null},
    {{"Nodes NodeList", 'N', "NODELIST"}, [](Step r) { return Cell::hosts(r.step.node_list); }},
    {{"NumCPUs", 0, "NUM_CPUS"}, [](Step r) { return Cell(r.step.cpus); }},
    {{"NumTasks", 'A', "TASKS"}, [](Step r) { return Cell(r.step.tasks); }},
    {{"Partition", 'P', "PARTITION"}, [](Step r) { return Cell(r.job.partition); }},
    {{"ResvPorts ResvPort", 0, "RESERVED_PORTS"}, always_null},
    {{"StartTime", 'S', "START_TIME"}, [](Step r) { return instant(r.step.start_time); }},
    {{"StdErr", 0, "STDERR"}, step_stream<Stream::Error>},
    {{"StdIn", 0, "STDIN"}, step_stream<Stream::Input>},
    {{"StdOut", 0, "STDOUT"}, step_stream<Stream::Output>},
    {{"StepID", 'i', "STEPID"}, [](Step r) { return Cell(r.job.id_rank(), r.id()).then_by(r.step.id); }},
    {{"StepName Name", 'j', "NAME"}, [](Step r) { return Cell(r.step.name); }},
    {{"StepState", 0, "STATE"}, [](Step r) { return Cell(state_name(r.step.state)); }},
    {uncut({"TimeLimit", 'l', "TIME_LIMIT"}), [](Step r) { return duration(r.time_limit()); }},
    {uncut({"TimeUsed", 'M', "TIME"}), [](Step r) { return duration(r.elapsed()); }},
    {{"tres-alloc", 0, "TRES_ALLOC"}, [](Step r) { return Cell(format_tres(r.tres(), r.job.context.units)); }},
    {{"tres-bind", 0, "TRES_BIND"}, always_null},
    {{"tres-freq", 0, "TRES_FREQ"}, always_null},
    {{"tres-per-node", 'b', "TRES_PER_NODE"}, always_null},
    {{"tres-per-socket", 0, "TRES_PER_SOCKET"}, always_null},
    {{"tres-per-step tres-per-job", 0, "TRES_PER_STEP"}, always_null},
    {{"tres-per-task", 0, "TRES_PER_TASK"}, always_null},
    {{"UserID", 'U', "UID"}, [](Step r) { return Cell(r.job.job.owner.uid); }},
    {{"UserName", 'u', "USER"}, [](Step r) { return Cell(r.job.job.owner.user); }},
};

constexpr Field<JobRow> kSequenceKey{{}, [](Job r) { return Cell(r.job.sequence); }};
constexpr Field<JobRow> kIdKey{{}, [](Job r) { return Cell(r.id_rank()); }};

}  // namespace

Catalogue job_fields() { return catalogue_of<Field<JobRow>>(kJobFields); }
Catalogue step_fields() { return catalogue_of<Field<StepRow>>(kStepFields); }
const FieldInfo& job_sequence_key() { return kSequenceKey; }
const FieldInfo& job_id_key() { return kIdKey; }

}  // namespace sluice::render
