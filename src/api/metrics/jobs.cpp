#include <map>
#include <numeric>

#include "api/metrics/families.h"
#include "base/text.h"

namespace sluice::api {
namespace {

using enum JobState;
using Sums = const wire::JobSums&;
using ByLabels = std::map<std::string, wire::JobSums>;

template <JobState... States>
std::uint64_t in(Sums sums) {
  return (sums.states[States] + ...);
}

struct JobFamily {
  std::string_view suffix;
  std::string_view help;
  std::uint64_t (*read)(Sums);
};

constexpr JobFamily kFamilies[] = {
    {"", "Jobs and array tasks in the queue, those that have just ended included",
     [](Sums s) { return std::reduce(s.states.counts.begin(), s.states.counts.end()); }},
    {"_pending", "Jobs that are pending", in<Pending, Expediting, SpecialExit, ReservationDeleted>},
    {"_hold", "Pending jobs that are held", [](Sums s) { return s.held; }},
    {"_running", "Jobs that are running", in<Running>},
    {"_configuring", "Jobs that have their nodes and are not yet launched", in<Configuring>},
    {"_expediting", "Pending jobs that were requeued ahead of all others", in<Expediting>},
    {"_suspended", "Jobs that are suspended", in<Suspended>},
    {"_completing", "Jobs that have ended and still have processes", in<Completing>},
    {"_finished", "Jobs in the queue that have ended",
     in<Completed, Cancelled, Failed, Timeout, NodeFail, Preempted, BootFail, Deadline, OutOfMemory>},
    {"_completed", "Jobs in the queue that completed", in<Completed>},
    {"_cancelled", "Jobs in the queue that were cancelled", in<Cancelled>},
    {"_failed", "Jobs in the queue that failed", in<Failed>},
    {"_timeout", "Jobs in the queue that reached their time limit", in<Timeout>},
    {"_node_failed", "Jobs in the queue that were lost with a node", in<NodeFail>},
    {"_preempted", "Jobs in the queue that were preempted", in<Preempted>},
    {"_bootfail", "Jobs in the queue whose nodes did not boot", in<BootFail>},
    {"_deadline", "Jobs in the queue that missed their deadline", in<Deadline>},
    {"_outofmemory", "Jobs in the queue that ran out of memory", in<OutOfMemory>},
    {"_cpus_pending", "The least CPUs that pending jobs ask for", [](Sums s) { return s.pending_cpus; }},
    {"_cpus_alloc", "CPUs of running jobs", [](Sums s) { return s.cpus; }},
    {"_gpus_alloc", "GPUs of running jobs", [](Sums s) { return s.gpus; }},
    {"_memory_alloc", "Memory of running jobs, in MiB", [](Sums s) { return s.memory; }},
    {"_nodes_alloc", "Nodes of running jobs, once for each job", [](Sums s) { return s.nodes; }},
};

void write_families(Exposition& out, std::string_view prefix, const ByLabels& groups) {
  for (const auto& family : kFamilies) {
    out.gauge(format("{}{}", prefix, family.suffix), family.help);
    for (const auto& [labels, sums] : groups) out.sample(family.read(sums), labels);
  }
}

}  // namespace

void write_job_totals(Exposition& out, const wire::Figures& figures) {
  wire::JobSums all;
  for (const auto& count : figures.jobs) all.add(count.sums);
  write_families(out, "slurm_jobs", {{"", all}});
}

void write_jobs_by_partition(Exposition& out, const wire::Figures& figures) {
  ByLabels groups;
  for (const auto& partition : figures.partitions) groups[label("partition", partition.name)];
  for (const auto& count : figures.jobs) {
    for (const auto name : split(count.partitions)) {
      if (const auto group = groups.find(label("partition", name)); group != groups.end())
        group->second.add(count.sums);
    }
  }
  write_families(out, "slurm_partition_jobs", groups);
}

void write_jobs_by_owner(Exposition& out, const wire::Figures& figures) {
  ByLabels users;
  ByLabels accounts;
  for (const auto& count : figures.jobs) {
    users[label("username", count.user)].add(count.sums);
    if (!count.account.empty()) accounts[label("account", count.account)].add(count.sums);
  }
  write_families(out, "slurm_user_jobs", users);
  write_families(out, "slurm_account_jobs", accounts);
}

void write_running_jobs(Exposition& out, std::span<const JobView> jobs, Instant now) {
  const auto id_of = [](const JobView& view) { return label("job_id", std::to_string(view.job->id)); };
  out.gauge("slurm_job_info", "1 for each job that holds nodes");
  for (const auto& view : jobs) {
    const auto& job = *view.job;
    out.sample(1, format("{},{},{},{},{},{}", id_of(view), label("job_name", job.spec->name),
                         label("job_state", state_name(job.state)), label("username", job.owner.user),
                         label("account", job.spec->account), label("partition", job.allocation.partition)));
  }
  out.gauge("slurm_job_duration_seconds", "How long the job has run");
  for (const auto& view : jobs) out.sample(std::max<Seconds>(elapsed(*view.job, now), 0), id_of(view));
  out.gauge("slurm_job_cpus", "The job's CPUs");
  for (const auto& view : jobs) out.sample(allocated_cpus(view.job->allocation), id_of(view));
  out.gauge("slurm_job_memory_bytes", "The job's memory");
  for (const auto& view : jobs) out.sample(allocated_memory(view.job->allocation) * kBytesPerMegabyte, id_of(view));
  out.gauge("slurm_node_job", "1 for each node of each job");
  for (const auto& view : jobs) {
    for (const auto& share : view.job->allocation.shares) out.sample(1, label("node", share.node) + ',' + id_of(view));
  }
}

}  // namespace sluice::api
