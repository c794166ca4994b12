#include "render/explanation.h"

#include <algorithm>

#include "base/signals.h"
#include "base/text.h"
#include "base/time.h"
#include "model/power.h"
#include "render/job_row.h"

namespace sluice::render {
namespace {

constexpr std::size_t kMaxTermsShown = 10;
constexpr std::size_t kMaxOptionBytes = 200;

std::string count_of(std::uint64_t count, std::string_view thing) {
  return format("{} {}{}", count, thing, count == 1 ? "" : "s");
}

std::string when(Instant time, Instant now) {
  return time <= now ? "now" : format("at {} (in {})", format_instant(time), format_duration_padded(time - now));
}

// For reasons that need no more than their own words. A partition's obstacle is one of them.
std::string_view plain_cause(Reason reason) {
  switch (reason) {
    case Reason::Priority: return "other jobs are ahead of it";
    case Reason::Resources: return "it is first in line, and running jobs have the room that it needs";
    case Reason::Dependency: return "it depends on other jobs";
    case Reason::DependencyNeverSatisfied: return "it depends on what can no longer happen";
    case Reason::BeginTime: return "its begin time has not come";
    case Reason::JobHeldUser: return "its owner has held it";
    case Reason::JobHeldAdmin: return "an administrator has held it, and only an administrator can release it";
    case Reason::JobHeldRequeued: return "it was held when it was requeued";
    case Reason::LaunchFailedHeld: return "a node could not prepare it, so it was requeued and held";
    case Reason::PartitionDown: return "the partition is down";
    case Reason::PartitionInactive: return "the partition is inactive";
    case Reason::PartitionNodeLimit: return "its number of nodes is outside the partition's limits";
    case Reason::PartitionTimeLimit: return "its time limit is longer than the partition allows";
    case Reason::PartitionConfig: return "the partition is gone, or has fewer CPUs than it asks for";
    case Reason::BadConstraints: return "too few of the partition's nodes meet its demands";
    case Reason::MaxMemPerLimit: return "it asks for more memory than the partition allows";
    case Reason::NodesNotAvailable: return "too many of the nodes that it could use are down, drained or away";
    case Reason::InvalidAccount: return "its owner is no longer in its account";
    case Reason::InvalidQos: return "its QOS is gone, or its association may no longer use it";
    case Reason::AccountNotAllowed: return "the partition does not admit its account";
    case Reason::QosNotAllowed: return "the partition does not admit its QOS";
    case Reason::FedJobLock:
      return "it is for another cluster of the federation to run or release; the origin's log has any refusal";
    case Reason::BurstBufferResources: return "it waits for room in its burst buffer's pool";
    case Reason::BurstBufferStageIn: return "its files are being staged in";
    case Reason::BurstBufferOperation: return "burst_buffer.lua failed for it, and an administrator must release it";
    case Reason::Licenses: return "too few of its licenses are free";
    case Reason::Reservation: return "its reservation is not open to it now";
    case Reason::None: return "the controller is about to look at it";
    default: return reason_name(reason);
  }
}

std::string cause_of_wait(const JobRow& r) {
  const auto& job = r.job;
  switch (r.view.reason) {
    case Reason::JobArrayTaskLimit:
      return format("its array may run only {} at a time", count_of(job.array->throttle, "task"));
    case Reason::ReqNodeNotAvail:
      if (r.view.reason_detail.starts_with(kPowerDetail))
        return format("nodes cannot be powered up for it: {}", r.view.reason_detail.substr(kPowerDetail.size()));
      if (const auto nodes = split_once(r.view.reason_detail, ':').after) {
        return format("it needs nodes that are down, drained or away: {}", *nodes);
      }
      return format("the nodes that it needs are reserved{} before it could end",
                    r.view.reason_detail.contains("maintenance") ? " for maintenance" : "");
    case Reason::Reservation:
      if (job.hold == Hold::ReservationDeleted) return format("its reservation {} was deleted", job.lost_reservation);
      if (job.hold == Hold::ReservationInvalid)
        return format("it can no longer use reservation {}", job.lost_reservation);
      if (r.view.expected_start > r.context.now) return format("reservation {} has not begun", reservation_of(job));
      break;
    case Reason::Limit: return format("a limit of its account or QOS holds it back ({})", r.view.reason_detail);
    case Reason::Dependency:
      if (job.het && job.dependencies.terms.empty()) return "another of its components is not ready";
      break;
    case Reason::BeginTime:
      if (job.attempt != 0) return "it was requeued, and the delay after that has not passed";
      break;
    default: break;
  }
  return std::string(plain_cause(r.view.reason));
}

std::string term_text(const Dependency& term, std::string_view namesake) {
  const auto job = term.task ? format("job {}_{}", term.job, *term.task) : format("job {}", term.job);
  switch (term.kind) {
    case DependencyKind::After:
      return term.delay == 0 ? job + " must start"
                             : format("{} must have started {} ago", job, format_duration_padded(term.delay));
    case DependencyKind::AfterOk: return job + " must succeed";
    case DependencyKind::AfterNotOk: return job + " must fail";
    case DependencyKind::AfterCorresponding: return format("the same task of {} must succeed", job);
    case DependencyKind::Singleton:
      return format("its owner's earlier jobs of this name must end{}{}", namesake.empty() ? "" : ", first ", namesake);
    default: return job + " must end";
  }
}

class Writer {
 public:
  explicit Writer(const Explanation& explanation)
      : explanation_(explanation), context_{.now = explanation.now}, row_(explanation.job, context_), job_(row_.job) {}

  std::string write(std::span<const LicenseView> licenses) && {
    if (job_.state != JobState::Pending) {
      write_outcome();
      write_array();
      return std::move(text_);
    }
    line("Job {} waits: {}.", row_.id(), cause_of_wait(row_));
    write_array();
    write_dependencies();
    write_remedy();
    write_licenses(licenses);
    for (const auto& limit : explanation_.limits) write_limit(limit);
    for (const auto& partition : explanation_.partitions) write_partition(partition);
    write_start();
    return std::move(text_);
  }

 private:
  template <class... Args>
  void line(fmt::format_string<Args...> pattern, Args&&... args) {
    text_ += printable(format(pattern, std::forward<Args>(args)...)) + '\n';
  }

  std::string outcome() const {
    switch (job_.state) {
      case JobState::Running: return "is running on " + job_.allocation.node_list;
      case JobState::Suspended:
        return format("is suspended on {}, until {}", job_.allocation.node_list,
                      job_.awaits_turn ? "other jobs leave it the CPUs" : "an administrator resumes it");
      case JobState::Completed: return "has completed";
      case JobState::Cancelled:
        if (job_.reason == Reason::DependencyNeverSatisfied) return "was cancelled, as its dependency could not be met";
        if (!job_.cancelled_by) return "was cancelled";
        return job_.cancelled_by == job_.owner.uid ? "was cancelled by its owner"
                                                   : format("was cancelled by uid {}", *job_.cancelled_by);
      case JobState::Timeout: return "reached its time limit of " + format_duration_padded(job_.time_limit);
      case JobState::NodeFail: return "failed, as one of its nodes went down";
      case JobState::Preempted: return "was preempted";
      case JobState::Deadline: return "could not meet its deadline";
      case JobState::OutOfMemory: return job_.failure.empty() ? "ran out of memory" : "failed, as " + job_.failure;
      case JobState::Requeued: return "is being requeued";
      default: break;
    }
    if (!job_.failure.empty()) return "could not start: " + job_.failure;
    if (job_.exit.signal != 0)
      return "failed: it was ended by signal " + signal_name(static_cast<int>(job_.exit.signal));
    if (!row_.started()) return format("failed without starting ({})", reason_name(job_.reason));
    return format("failed with exit code {}", job_.exit.code);
  }

  void write_outcome() {
    line("Job {} {}.", row_.id(), outcome());
    if (!job_.completing.empty()) line("Its processes are still being ended on {}.", row_.node_list());
    if (!row_.started()) return;
    line("It started at {}, and {} for {}.", format_instant(job_.start_time), is_active(job_.state) ? "has run" : "ran",
         format_duration_padded(elapsed(job_, context_.now)));
    if (job_.state == JobState::Running && job_.end_time < kForever) {
      line("It reaches its time limit {}.", when(job_.end_time, context_.now));
    }
  }

  void write_array() {
    if (explanation_.tasks_running + explanation_.tasks_waiting == 0) return;
    line("Its array has {} running and {} waiting.", count_of(explanation_.tasks_running, "task"),
         explanation_.tasks_waiting);
  }

  void write_dependencies() {
    const auto& terms = job_.dependencies.terms;
    if (terms.empty()) return;
    line("Before it can start{}:", job_.dependencies.any && terms.size() > 1 ? ", one of these will do" : "");
    for (const auto& term : std::span(terms).first(std::min(terms.size(), kMaxTermsShown))) {
      line("  {}{}", term_text(term, explanation_.namesake), term.failed ? ", and it did not" : "");
    }
    if (terms.size() > kMaxTermsShown) line("  and {} more", terms.size() - kMaxTermsShown);
  }

  void write_remedy() {
    const auto id = job_.array && !row_.task ? std::to_string(job_.array->id) : row_.id();
    if (row_.view.reason == Reason::DependencyNeverSatisfied) {
      line("To run it anyway: scontrol update JobId={} Dependency=", id);
    }
    if (job_.hold != Hold::None) line("To release it: scontrol release {}", id);
  }

  void write_licenses(std::span<const LicenseView> licenses) {
    const auto asked = licenses_asked(row_.asked, {});
    if (!asked) return;
    for (const auto& item : asked->items) {
      for (const auto& license : licenses) {
        if (license.name != item.name) continue;
        line("It asks for {} of license {}{}{}: there are {}, with {} in use and {} reserved.", item.count,
             license.name, license.layer.empty() ? "" : " in ", license.layer, license.total, license.used,
             license.reserved);
      }
    }
  }

  void write_limit(const LimitOutlook& limit) {
    line("The limit {} of {} is {} {} ({}).", limit.key, limit.holder, limit.is_minimum ? "at least" : "at most",
         limit.limit, limit.unit);
    if (!limit.scope.empty()) line("  Counted now for {}: {}.", limit.scope, limit.used);
    if (!limit.needed.empty()) line("  This job: {}.", limit.needed);
    line("  {}", limit.can_pass ? "It can start once the limit has room, and until then holds up no other job."
                                : "It cannot start unless the job or the limit is changed.");
  }

  void write_obstacle(const PartitionOutlook& partition) {
    if (partition.obstacle == Reason::PartitionTimeLimit) {
      line("  It asks for {}, and the limit is {}.", format_duration_padded(job_.time_limit),
           format_duration_padded(partition.max_time));
    } else if (partition.obstacle == Reason::PartitionNodeLimit) {
      line("  It asks for {}, and a job may have from {} to {}.", count_of(requested_nodes(row_.asked), "node"),
           std::max(partition.min_nodes, 1U), std::min(partition.max_nodes, partition.nodes));
    } else if (partition.obstacle != Reason::None && partition.obstacle != row_.view.reason) {
      line("  It cannot start here: {}.", plain_cause(partition.obstacle));
    }
  }

  void write_census(const NodeCensus& census) {
    const auto busy = census.suitable - census.unavailable - census.free - census.kept;
    const std::pair<std::uint32_t, std::string_view> groups[] = {
        {census.free, "with room now"},
        {census.kept, "with room that is reserved, or promised to a job ahead, before it would end"},
        {busy, census.cut_short ? "busy, or not examined" : "busy"},
        {census.unavailable, "down, drained or away"},
    };
    line("  {} could take part, and it needs at least {}.", count_of(census.suitable, "node"),
         requested_nodes(row_.asked));
    for (const auto& [count, words] : groups) {
      if (count != 0) line("    {} {}", count, words);
    }
  }

  // For a job that finds room on enough nodes, and still waits.
  std::string_view lack_of_fit() const {
    const auto& asked = row_.asked;
    if (asked.contiguous) return "are not the neighbours that --contiguous asks for";
    if (asked.sharing == Sharing::ExclusiveTopo) return "are beside other jobs, which --exclusive=topo forbids";
    if (asked.segment != 0) return "do not make up segments that each lie in one block";
    if (asked.switches != 0) return "cannot hold all of it under as few switches as --switches asks for";
    if (asked.constraint.find_first_of("[*") != std::string::npos) return "are not the mix that --constraint asks for";
    return "cannot hold all of it, or are too far apart in the topology";
  }

  void write_partition(const PartitionOutlook& partition) {
    line("");
    line("Partition {} has {}.", partition.name, count_of(partition.nodes, "node"));
    write_obstacle(partition);
    for (const auto& [options, ruled_out] : partition.demands) {
      line("  {}{} rules out {}.", options.substr(0, kMaxOptionBytes), options.size() > kMaxOptionBytes ? "..." : "",
           ruled_out == 0 ? "none" : std::to_string(ruled_out));
    }
    write_census(partition.census);
    if (partition.obstacle != Reason::None) return;
    const bool waits_for_room = row_.view.reason == Reason::Resources || row_.view.reason == Reason::Priority;
    if (waits_for_room && !job_.het && partition.census.free >= requested_nodes(row_.asked)) {
      line("  The nodes with room {}.", lack_of_fit());
    }
    if (partition.ahead == 0) return line("  No job is ahead of it.");
    line("  {}{} ahead of it{}{}.", partition.more_ahead ? "More than " : "",
         count_of(partition.ahead, "job") + (partition.ahead == 1 ? " is" : " are"),
         partition.first_ahead.empty() ? "" : ", led by ", join(partition.first_ahead, ", "));
  }

  void write_start() {
    const auto& view = row_.view;
    const bool in_line = std::ranges::count(explanation_.partitions, Reason::None, &PartitionOutlook::obstacle) != 0;
    if (in_line || !explanation_.sooner.empty()) line("");
    if (view.expected_start != 0) {
      line("It {} {}{}{}.", in_line ? "should start" : "may start", when(view.expected_start, context_.now),
           view.expected_nodes.empty() ? "" : " on ", view.expected_nodes);
    } else if (view.reason == Reason::Priority || view.reason == Reason::Resources || view.reason == Reason::Licenses) {
      if (in_line) line("Its start is unknown: a job before it has no time limit, or the plan does not reach so far.");
    } else if (in_line) {
      line("Its start is unknown until those nodes are back.");
    }
    for (const auto& [change, time] : explanation_.sooner)
      line("With {} it would start {}.", change, when(time, context_.now));
    if (in_line && explanation_.sooner.empty() && !job_.het)
      line("No smaller request that was tried would start sooner.");
    const auto& asked = job_.spec->resources;
    if (in_line && job_.memory_per_node == 0 && !asked.memory_per_node && !asked.memory_per_gpu)
      line("It names no memory, so it takes all of a node's. With --mem, such jobs could share a node.");
  }

  const Explanation& explanation_;
  const Context context_;
  const JobRow row_;
  const JobRecord& job_;
  std::string text_;
};

}  // namespace

std::string explanation_text(const Explanation& explanation, std::span<const LicenseView> licenses) {
  return Writer(explanation).write(licenses);
}

}  // namespace sluice::render
