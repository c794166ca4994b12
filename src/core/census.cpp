#include "core/census.h"

#include "core/job_table.h"

namespace sluice::core {

Census::ByNames::Names Census::ByNames::names(const JobRecord& job) {
  const auto& partitions = job.allocation.partition.empty() ? job.spec->partitions : job.allocation.partition;
  return {job.owner.uid, job.spec->account, partitions, job.spec->resources.mcs_label, job.owner.user};
}

Census::ByNames::Names Census::ByNames::names(const CohortPtr& cohort) {
  return {cohort->uid, cohort->account, cohort->partitions, cohort->mcs_label, cohort->user};
}

Census::Cohorts::iterator Census::find(const JobRecord& job) {
  const auto names = ByNames::names(job);
  if (last_ != cohorts_.end()) {
    if (ByNames::names(last_->first) == names) return last_;
    if (last_->second.records == 0) {
      if (--last_->second.partition->second.cohorts == 0) partitions_.erase(last_->second.partition);
      cohorts_.erase(last_);
    }
  }
  last_ = cohorts_.find(job);
  if (last_ != cohorts_.end()) return last_;
  const auto& [uid, account, partitions, label, user] = names;
  auto cohort = std::make_shared<const wire::Cohort>(uid, std::string(user), std::string(account),
                                                     std::string(partitions), std::string(label));
  const auto partition = partitions_.try_emplace(cohort->partitions).first;
  ++partition->second.cohorts;
  return last_ = cohorts_.emplace(std::move(cohort), CohortCount{.partition = partition}).first;
}

void Census::note(const JobRecord& job, bool present) {
  auto& cohort = find(job)->second;
  // Unsigned sums wrap, so adding the negative takes away.
  const std::uint64_t sign = present ? 1 : ~std::uint64_t{0};
  const auto tasks = sign * task_count(job);
  cohort.records += sign;
  wire::JobSums own;
  if (job.state == JobState::Pending) {
    own.held = job.hold != Hold::None ? tasks : 0;
    own.pending_cpus = tasks * requested_cpus(job.spec->resources);
  } else if (job.state == JobState::Running) {
    for (const auto& share : job.allocation.shares) {
      own.cpus += sign * share.cpus;
      own.memory += sign * share.memory;
      own.nodes += sign;
      own.gpus += sign * count_gres(share.gres, kGpu);
    }
  }
  for (auto* sums : {&all_, &cohort.partition->second.sums, &cohort.sums}) {
    sums->states.add(shown_state(job), tasks);
    sums->add(own);
  }
}

}  // namespace sluice::core
