#include "model/job.h"

#include <algorithm>
#include <array>

#include "base/hostlist.h"
#include "base/text.h"
#include "model/burst_buffer.h"
#include "model/federation.h"
#include "model/job_marks.h"

namespace sluice {
namespace {

struct StateWords {
  std::string_view name;
  std::string_view code;
};

// In JobState's order.
constexpr auto kStates = std::to_array<StateWords>({
    {"PENDING", "PD"},   {"RUNNING", "R"},     {"SUSPENDED", "S"},     {"COMPLETED", "CD"},
    {"CANCELLED", "CA"}, {"FAILED", "F"},      {"TIMEOUT", "TO"},      {"NODE_FAIL", "NF"},
    {"PREEMPTED", "PR"}, {"BOOT_FAIL", "BF"},  {"DEADLINE", "DL"},     {"OUT_OF_MEMORY", "OOM"},
    {"REQUEUED", "RQ"},  {"COMPLETING", "CG"}, {"SPECIAL_EXIT", "SE"}, {"RESV_DEL_HOLD", "RD"},
    {"RESIZING", "RS"},  {"REVOKED", "RV"},    {"CONFIGURING", "CF"},  {"EXPEDITING", "EX"},
    {"STAGE_OUT", "SO"},
});

StateWords words_of(JobState state) {
  const auto index = static_cast<std::size_t>(state);
  return index < kStates.size() ? kStates[index] : StateWords{"UNKNOWN", "?"};
}

std::uint32_t clamped_product(std::uint64_t a, std::uint64_t b) {
  return static_cast<std::uint32_t>(std::min<std::uint64_t>(a * b, kUnlimited));
}

}  // namespace

JobState shown_state(const JobRecord& job) {
  if (runs_elsewhere(job)) return JobState::Revoked;
  if (!job.completing.empty()) return JobState::Completing;
  const auto buffer = job.buffer ? (*job.buffer)->state : BufferState::Pending;
  if (is_over(job.state) && (buffer == BufferState::PostRun || buffer == BufferState::StagingOut)) {
    return JobState::StageOut;
  }
  if (job.gates != 0 && job.state == JobState::Running) return JobState::Configuring;
  if (job.state == JobState::Pending && job.hold == Hold::None && has_mark(job, Mark::Expedited))
    return JobState::Expediting;
  if (job.state == JobState::Pending && job.hold == Hold::ReservationDeleted) return JobState::ReservationDeleted;
  return job.state == JobState::Pending && job.hold == Hold::SpecialExit ? JobState::SpecialExit : job.state;
}

std::string display_id(const JobRecord& job) {
  if (job.het) return format("{}+{}", job.het->leader, job.het->offset);
  if (!job.array) return std::to_string(job.id);
  const auto& array = *job.array;
  if (array.is_task) return format("{}_{}", array.id, array.tasks.front());
  return format("{}_[{}{}]", array.id, array.tasks.to_string(),
                array.throttle != 0 ? format("%{}", array.throttle) : "");
}

std::string_view state_name(JobState state) { return words_of(state).name; }
std::string_view state_code(JobState state) { return words_of(state).code; }

std::optional<JobState> parse_job_state(std::string_view text) {
  const auto* found = std::ranges::find_if(
      kStates, [&](const auto& row) { return iequals(row.name, text) || iequals(row.code, text); });
  if (found == kStates.end()) return std::nullopt;
  return static_cast<JobState>(found - kStates.begin());
}

std::string_view reason_name(Reason reason) {
  using enum Reason;
  switch (reason) {
    case None: return "None";
    case Priority: return "Priority";
    case Resources: return "Resources";
    case Dependency: return "Dependency";
    case DependencyNeverSatisfied: return "DependencyNeverSatisfied";
    case BeginTime: return "BeginTime";
    case JobHeldUser: return "JobHeldUser";
    case JobHeldAdmin: return "JobHeldAdmin";
    case JobHeldRequeued: return "job requeued in held state";
    case JobArrayTaskLimit: return "JobArrayTaskLimit";
    case PartitionDown: return "PartitionDown";
    case PartitionInactive: return "PartitionInactive";
    case PartitionNodeLimit: return "PartitionNodeLimit";
    case PartitionTimeLimit: return "PartitionTimeLimit";
    case PartitionConfig: return "PartitionConfig";
    case BadConstraints: return "BadConstraints";
    case ReqNodeNotAvail: return "ReqNodeNotAvail";
    case NodesNotAvailable:
      return "Nodes required for job are DOWN, DRAINED or reserved for jobs in higher priority partitions";
    case NodeDown: return "NodeDown";
    case NonZeroExitCode: return "NonZeroExitCode";
    case RaisedSignal: return "RaisedSignal";
    case JobLaunchFailure: return "JobLaunchFailure";
    case TimeLimit: return "TimeLimit";
    case Deadline: return "DeadLine";
    case MaxMemPerLimit: return "MaxMemPerLimit";
    case InvalidAccount: return "InvalidAccount";
    case InvalidQos: return "InvalidQOS";
    case AccountNotAllowed: return "AccountNotAllowed";
    case QosNotAllowed: return "QOSNotAllowed";
    case OutOfMemory: return "OutOfMemory";
    case BurstBufferResources: return "BurstBufferResources";
    case BurstBufferStageIn: return "BurstBufferStageIn";
    case BurstBufferOperation: return "BurstBufferOperation";
    case Limit: return "";
    case FedJobLock: return "FedJobLock";
    case Licenses: return "Licenses";
    case Reservation: return "Reservation";
    case Prolog: return "Prolog";
    case LaunchFailedHeld: return "launch failed requeued held";
  }
  return "Unknown";
}

Seconds elapsed(const JobRecord& job, Instant now) {
  if (job.start_time == 0 || job.state == JobState::Pending) return 0;
  if (job.state == JobState::Suspended) now = job.suspend_time;
  if (is_over(job.state)) now = job.end_time;
  return std::max<Seconds>(now - job.start_time - job.suspended_for, 0);
}

std::uint32_t allocated_cpus(const Allocation& allocation) {
  std::uint32_t total = 0;
  for (const auto& share : allocation.shares) total += share.cpus;
  return total;
}

Megabytes allocated_memory(const Allocation& allocation) {
  Megabytes total = 0;
  for (const auto& share : allocation.shares) total += share.memory;
  return total;
}

std::uint32_t requested_nodes(const Resources& resources) {
  if (resources.min_nodes != 0) return resources.min_nodes;
  std::uint32_t nodes = 1;
  if (resources.tasks != 0 && resources.tasks_per_node != 0) {
    nodes = (resources.tasks - 1) / resources.tasks_per_node + 1;
  }
  if (auto names = expand_hostlist(resources.required_nodes); names && !names->empty()) {
    std::ranges::sort(*names);
    nodes = std::max<std::uint32_t>(nodes, std::ranges::unique(*names).begin() - names->begin());
  }
  return nodes;
}

std::uint32_t requested_tasks(const Resources& resources) {
  if (resources.tasks != 0) return resources.tasks;
  return clamped_product(requested_nodes(resources), std::max(resources.tasks_per_node, 1U));
}

std::uint32_t requested_cpus(const Resources& resources) {
  const auto nodes = requested_nodes(resources);
  const auto tasks = resources.overcommit ? nodes : std::max(requested_tasks(resources), nodes);
  return std::max(clamped_product(tasks, std::max(resources.cpus_per_task, 1U)),
                  clamped_product(nodes, resources.min_cpus_per_node));
}

}  // namespace sluice
