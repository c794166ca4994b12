// A job as the controller keeps, stores and shows it.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/ids.h"
#include "base/index_set.h"
#include "model/dependency.h"
#include "model/gres.h"
#include "model/job_spec.h"
#include "model/license.h"
#include "model/preemption.h"
#include "model/priority.h"
#include "model/tres.h"

namespace sluice {

enum class JobState : std::uint8_t {
  Pending,
  Running,
  Suspended,
  Completed,
  Cancelled,
  Failed,
  Timeout,
  NodeFail,
  Preempted,
  BootFail,
  Deadline,
  OutOfMemory,
  Requeued,            // Only an earlier attempt, in history.
  Completing,          // Only from shown_state().
  SpecialExit,         // Only from shown_state().
  ReservationDeleted,  // Only from shown_state().
  Resizing,            // Only in history.
  Revoked,             // Only in imported history.
  Configuring,         // Only from shown_state().
  Expediting,          // Only from shown_state().
  StageOut,            // Only from shown_state().
};

enum class Reason : std::uint8_t {
  None,
  Priority,
  Resources,
  Dependency,
  DependencyNeverSatisfied,
  BeginTime,
  JobHeldUser,
  JobHeldAdmin,
  JobHeldRequeued,
  JobArrayTaskLimit,
  PartitionDown,
  PartitionInactive,
  PartitionNodeLimit,
  PartitionTimeLimit,
  PartitionConfig,
  BadConstraints,
  ReqNodeNotAvail,
  NodesNotAvailable,
  NodeDown,
  NonZeroExitCode,
  RaisedSignal,
  JobLaunchFailure,
  TimeLimit,
  Deadline,
  MaxMemPerLimit,
  Limit,  // Of an association or a QOS. JobView::reason_detail is its whole name.
  Licenses,
  Reservation,
  InvalidAccount,
  InvalidQos,
  AccountNotAllowed,
  QosNotAllowed,
  Prolog,
  LaunchFailedHeld,
  OutOfMemory,
  FedJobLock,  // It is for another cluster of the federation to run, or to give leave.
  BurstBufferResources,
  BurstBufferStageIn,
  BurstBufferOperation,
};

enum class Hold : std::uint8_t { None, User, Admin, Requeued, SpecialExit, ReservationDeleted, ReservationInvalid };

struct NodeShare {
  std::string node;
  std::uint32_t cpus = 0;
  std::uint32_t tasks = 0;
  Megabytes memory = 0;
  // In the node's configured shape: (socket * cores + core) * threads + thread.
  IndexSet cpu_ids;
  std::vector<Gres> gres;
  std::string switches;  // Above the node, from the top: "spine.leaf1". For a block, its name.
  bool in_block = false;
};

struct Allocation {
  std::string partition;
  std::string node_list;          // Folded.
  std::vector<NodeShare> shares;  // In node_list's order.
  std::uint32_t batch_share = 0;  // Runs the script and allocates steps; the first unless --batch says otherwise.
  std::vector<LicenseCount> licenses;
  std::string reservation;
  std::uint64_t reservation_id = 0;  // Of the reservation's Event in which it started.
  std::string cpu_bind;              // The CpuBind of all its nodes, or else of the partition.
};

struct Usage {
  std::uint64_t user_cpu_us = 0;
  std::uint64_t system_cpu_us = 0;
  std::uint64_t max_rss_bytes = 0;
  std::uint64_t read_bytes = 0;
  std::uint64_t written_bytes = 0;
  std::uint64_t max_virtual_bytes = 0;
  std::uint64_t major_faults = 0;
  std::uint64_t joules = 0;
  // Peaks, set where they were measured.
  std::optional<std::uint64_t> gpu_memory_bytes;
  std::optional<std::uint64_t> gpu_percent;
};

enum class StartedBy : std::uint8_t { None, Submit, Main, Backfill };

// What a job had before it gave up nodes.
struct EarlierSize {
  Instant until = 0;
  std::string node_list;
  std::uint32_t nodes = 0;
  TresList tres;
};

struct ExitStatus {
  std::uint32_t code = 0;
  std::uint32_t signal = 0;
  bool operator==(const ExitStatus&) const = default;
};

// A record of an array stands for one task, or for several that have never started.
struct ArrayPart {
  JobId id = 0;
  IndexSet tasks;
  bool is_task = false;  // Shown as ID_N, not as ID_[...].
  std::uint32_t throttle = 0;
  // Of the whole array.
  std::uint32_t count = 0;
  std::uint32_t min = 0;
  std::uint32_t max = 0;
  std::uint32_t step = 0;
  JobKey first_key = JobKey::None;  // Tells it from an earlier array with the same id.
};

struct HetPart {
  JobId leader = 0;
  std::uint32_t offset = 0;
  std::vector<JobId> ids;  // Of all components, by offset.
};

struct Owner {
  UserId uid = 0;
  GroupId gid = 0;
  std::string user;
  std::string group;
};

struct FederationPart;
struct JobBuffer;

struct JobRecord {
  JobKey key = JobKey::None;
  std::uint32_t attempt = 0;  // Also the restart count.
  JobId id = 0;
  std::shared_ptr<const JobSpec> spec;  // Never null; an array's tasks share it.
  Owner owner;
  std::optional<ArrayPart> array;
  std::optional<HetPart> het;
  JobState state = JobState::Pending;
  Reason reason = Reason::None;  // Why it ended or is parked. JobView::reason is what users read.
  std::string failure;           // Why it could not start, such as the output path and its error.
  Hold hold = Hold::None;
  std::uint32_t priority = 0;
  Dependencies dependencies;
  // With the defaults of the job's first partition applied, or once it starts, of the one that it runs in.
  Seconds time_limit = 0;
  std::optional<Megabytes> memory_per_node;
  std::optional<Megabytes> memory_per_cpu;
  Instant submit_time = 0;
  Instant eligible_time = 0;
  Instant start_time = 0;
  Instant end_time = 0;  // While it runs, when its limit is reached, or kForever.
  Instant suspend_time = 0;
  Seconds suspended_for = 0;  // Without a suspension that still lasts.
  Allocation allocation;      // Empty until it starts.
  // Indices into allocation.shares of nodes that may still have its processes, once the attempt is over.
  IndexSet completing;
  bool requeue_when_clear = false;
  bool warned = false;
  ExitStatus exit;
  ExitStatus derived_exit;  // The worst of its steps.
  Usage batch_usage;
  std::optional<UserId> cancelled_by;
  // Digests under which the store has the script and the Environment. Blank outside the controller.
  std::string script_digest;
  std::string environment_digest;
  std::uint64_t sequence = 0;    // Its place among jobs of equal priority; an array's tasks share one.
  std::string lost_reservation;  // The cause of a hold.
  std::int32_t site_factor = 0;
  Instant always_accrues_from = 0;  // Under PriorityFlags=ACCRUE_ALWAYS.
  std::optional<Preempted> preempted;
  bool awaits_turn = false;  // Suspended by the scheduler, which keeps its CPUs for it.
  // The spec has their names, with the user's defaults filled in.
  AssociationId association = 0;
  QosId qos = 0;
  std::uint32_t wckey = 0;
  bool has_default_account = false;
  bool has_default_qos = false;
  bool has_default_wckey = false;
  // Under a limit on the jobs that accrue age: since when this one does, or 0 while it may not.
  std::optional<Instant> accrual_granted;
  // Read them with model/job_tres.h.
  TresList requested_tres;
  TresList allocated_tres;
  std::vector<EarlierSize> earlier_sizes;
  Reason last_obstacle = Reason::None;  // The last cause, other than Priority and Resources, that held it back.
  StartedBy started_by = StartedBy::None;
  std::string failed_node;
  std::string system_comment;
  std::uint64_t joules = 0;  // Of the nodes that have reported its end.
  std::uint8_t gates = 0;    // A bit for each Gate that is closed (core/gates.h). While any is, no node knows of it.
  IndexSet preparing;        // Indices into allocation.shares of nodes whose Prolog salloc or the script waits for.
  std::uint32_t marks = 0;   // model/job_marks.h
  std::optional<std::shared_ptr<const FederationPart>> federation;  // model/federation.h
  std::optional<std::shared_ptr<const JobBuffer>> buffer;           // Once staging has begun: model/burst_buffer.h.
  std::uint64_t hourly_price = 0;                                   // Of its part of VMs that have one, in millionths.
  std::uint32_t failed_launches = 0;                                // Of all its attempts.
};

using JobPtr = std::shared_ptr<const JobRecord>;

// A job in an answer, with what the controller works out on demand.
struct JobView {
  JobPtr job;
  Reason reason = Reason::None;
  std::string reason_detail;  // Follows the reason's name: ", UnavailableNodes:n2".
  Instant expected_start = 0;
  std::string expected_nodes;
  std::vector<PriorityFactors> factors;  // By partition, if they were asked for.
  Instant preemptible_time = 0;
  std::string cluster;  // Only in a federation's listing.
};

// "12", "12_3", "12_[1-4]", "12+1", "12.0", "12.batch"
struct JobRef {
  JobId id = 0;
  IndexSet tasks;  // Empty: all of an array.
  std::optional<std::uint32_t> het_offset;
  std::optional<StepId> step;
};

std::optional<JobRef> parse_job_ref(std::string_view text);
// Splits at commas outside brackets. The error's detail is the piece that is wrong.
Result<std::vector<JobRef>> parse_job_refs(std::string_view text);
std::string to_string(const JobRef& ref);
// Whether `ref` names the record, or any task of it. Ignores the step.
bool names(const JobRef& ref, const JobRecord& job);

inline AttemptId attempt_of(const JobRecord& job) { return {job.key, job.attempt}; }
inline bool is_active(JobState state) { return state == JobState::Running || state == JobState::Suspended; }
inline bool is_over(JobState state) { return state >= JobState::Completed; }
// Over, with no process left and no further attempt to come.
inline bool is_finished(const JobRecord& job) { return is_over(job.state) && job.completing.empty(); }
// The one that it runs in, or until it starts, those that it names.
inline const std::string& reservation_of(const JobRecord& job) {
  return job.allocation.shares.empty() ? job.spec->resources.reservation : job.allocation.reservation;
}
// When its age began; 0 if it has not.
inline Instant accrue_time(const JobRecord& job) {
  return job.accrual_granted.value_or(job.always_accrues_from != 0 ? job.always_accrues_from : job.eligible_time);
}
// The state that squeue shows.
JobState shown_state(const JobRecord& job);

// "12", "12_3", "12_[4-8%2]" or "12+1"
std::string display_id(const JobRecord& job);
std::string_view state_name(JobState state);                     // "PENDING"
std::string_view state_code(JobState state);                     // "PD"
std::optional<JobState> parse_job_state(std::string_view text);  // Either, in any case.
std::string_view reason_name(Reason reason);

Seconds elapsed(const JobRecord& job, Instant now);
std::uint32_t allocated_cpus(const Allocation& allocation);
Megabytes allocated_memory(const Allocation& allocation);
// The least that a request implies, before any node is chosen.
std::uint32_t requested_nodes(const Resources& resources);
std::uint32_t requested_tasks(const Resources& resources);
std::uint32_t requested_cpus(const Resources& resources);
// The status that a shell would give: the code, or 128 plus the signal.
inline int shell_status(ExitStatus exit) { return static_cast<int>(exit.signal != 0 ? 128 + exit.signal : exit.code); }

}  // namespace sluice
