#include "core/census.h"

#include <boost/pfr/ops_fields.hpp>

#include "core/job_table.h"

namespace sluice::core {
namespace {

Census::CohortCount::More& more_of(Census::CohortCount& count) {
  if (!count.more) count.more = std::make_unique<Census::CohortCount::More>();
  return *count.more;
}

}  // namespace

wire::JobSums Census::CohortCount::sums() const {
  auto sums = more ? more->sums : wire::JobSums{};
  sums.states.add(JobState::Pending, pending);
  sums.add({.held = held, .pending_cpus = pending_cpus});
  return sums;
}

wire::Cohort Census::names_of(const Key& key) {
  const auto& [uid, user, partitions, label] = key.first->first;
  return {uid, user, key.second->first, partitions, label};
}

const CohortPtr& Census::cohort_of(const JobRecord& job) {
  auto& [key, count] = find(job);
  auto& names = more_of(count).names;
  if (names) return names;
  auto fresh = names_of(key);
  const auto hash = boost::pfr::hash_fields(fresh);
  return names = recent_names_.share(std::move(fresh), hash, boost::pfr::eq_fields<wire::Cohort, wire::Cohort>);
}

void Census::drop_last() {
  const auto [submitter, account] = std::exchange(last_, nullptr)->first;
  cohorts_.erase({submitter, account});
  if (--account->second == 0) accounts_.erase(accounts_.find(account->first));
  if (--submitter->second.uses != 0) return;
  if (--submitter->second.partition->second.uses == 0) partitions_.erase(submitter->second.partition);
  submitters_.erase(submitters_.find(submitter->first));
}

Census::Cohorts::value_type& Census::find(const JobRecord& job) {
  const auto& partitions = job.allocation.partition.empty() ? job.spec->partitions : job.allocation.partition;
  const auto names = std::tie(job.owner.uid, job.owner.user, partitions, job.spec->resources.mcs_label);
  if (last_ != nullptr) {
    if (last_->first.first->first == names && last_->first.second->first == job.spec->account) return *last_;
    if (last_->second.records == 0) drop_last();
  }
  auto submitter = submitters_.find(names);
  if (submitter == submitters_.end()) {
    submitter = submitters_.emplace(names, SubmitterCount{partitions_.try_emplace(partitions).first}).first;
    ++submitter->second.partition->second.uses;
  }
  const auto account = accounts_.try_emplace(job.spec->account).first;
  const auto [cohort, is_new] = cohorts_.try_emplace({&*submitter, &*account});
  if (is_new) {
    ++submitter->second.uses;
    ++account->second;
  }
  return *(last_ = &*cohort);
}

void Census::note(const JobRecord& job, bool present) {
  auto& [key, cohort] = find(job);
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
  const auto add_to = [&, state = shown_state(job)](wire::JobSums& sums) {
    sums.states.add(state, tasks);
    sums.add(own);
  };
  add_to(all_);
  add_to(key.first->second.partition->second.sums);
  if (shown_state(job) != JobState::Pending) return add_to(more_of(cohort).sums);
  cohort.pending += tasks;
  cohort.held += own.held;
  cohort.pending_cpus += own.pending_cpus;
}

}  // namespace sluice::core
