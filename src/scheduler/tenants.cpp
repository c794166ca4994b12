#include "scheduler/tenants.h"

#include <algorithm>

#include "accounting/directory.h"

namespace sluice::scheduler {
namespace {

Yield terms_of(const ClusterConfig& config, const JobRecord& job, const Qos* qos) {
  if (is_over(job.state)) return {.level = kEndingLevel};
  const auto* partition = find_partition(config, job.allocation.partition);
  if (partition == nullptr) return {};
  Yield yield{.level = level_of(*partition), .priority = job.priority};
  if (config.preemption.by_qos) {
    if (qos == nullptr) return {};
    yield.level = std::min(qos->priority, kUnlimited - 2) + 1;
    yield.qos = qos->id;
  }
  if (job.preempted) return yield;
  const auto terms = preempt_terms(config, job, qos);
  if (terms.from == 0) return {};
  yield.only_cpus = terms.action == PreemptAction::Suspend;
  yield.from = terms.from > job.start_time ? terms.from : 0;
  return yield;
}

}  // namespace

bool Tenants::Order::operator()(const Tenant* a, const Tenant* b) const {
  const auto place = [&](const Tenant& tenant) {
    const bool free = tenant.is_free_to_take();
    return std::tuple(!free, free ? 0 : tenant.yield.level,
                      free             ? -tenant.cpus
                      : youngest_first ? 0
                                       : tenant.cpus,
                      -tenant.start, ~static_cast<std::uint64_t>(tenant.key));
  };
  return place(*a) < place(*b);
}

void Tenants::list(Tenant& tenant) {
  if (tenant.yield.level == kUnlimited) return;
  order_.insert(&tenant);
  ++levels_[tenant.yield.level];
  if (tenant.yield.from != 0) exposures_.emplace(tenant.yield.from, tenant.key);
}

void Tenants::unlist(const Tenant& tenant) {
  if (tenant.yield.level == kUnlimited) return;
  order_.erase(&tenant);
  if (--levels_[tenant.yield.level] == 0) levels_.erase(tenant.yield.level);
  exposures_.erase({tenant.yield.from, tenant.key});
}

void Tenants::align_components(JobId leader) {
  const auto first = components_.lower_bound({leader, JobKey::None});
  const auto end = components_.lower_bound({leader + 1, JobKey::None});
  Yield strictest{.level = kEndingLevel};
  for (auto it = first; it != end; ++it) {
    const auto& own = tenants_.at(it->second).own;
    const bool differs = own.qos != 0 && strictest.qos != 0 && own.qos != strictest.qos;
    strictest = {differs ? kUnlimited : std::max(strictest.level, own.level), false, std::max(strictest.from, own.from),
                 std::max(strictest.qos, own.qos), std::max(strictest.priority, own.priority)};
  }
  for (auto it = first; it != end; ++it) {
    auto& component = tenants_.at(it->second);
    unlist(component);
    component.yield = component.doomed ? component.own : strictest;
    list(component);
  }
}

Tenant& Tenants::update(const JobRecord& job) {
  auto& tenant = tenants_[job.key];
  unlist(tenant);
  tenant.key = job.key;
  tenant.yield = tenant.own = terms_of(config_, job, directory_ != nullptr ? directory_->qos(job.qos) : nullptr);
  tenant.cpus = allocated_cpus(job.allocation);
  tenant.start = job.start_time;
  tenant.paused = job.awaits_turn;
  tenant.doomed = is_over(job.state) || job.preempted;
  list(tenant);
  if (job.het) {
    tenant.het_leader = job.het->leader;
    components_.emplace(tenant.het_leader, job.key);
    align_components(tenant.het_leader);
  }
  return tenant;
}

void Tenants::doom(JobKey key) {
  auto& tenant = tenants_.at(key);
  unlist(tenant);
  tenant.doomed = true;
  list(tenant);
}

void Tenants::remove(JobKey key) {
  const auto found = tenants_.find(key);
  if (found == tenants_.end()) return;
  const auto leader = found->second.het_leader;
  unlist(found->second);
  tenants_.erase(found);
  if (components_.erase({leader, key}) != 0) align_components(leader);
}

const Tenant* Tenants::take_exposed(Instant now) {
  if (next_exposure() > now) return nullptr;
  return &tenants_.at(exposures_.extract(exposures_.begin()).value().second);
}

}  // namespace sluice::scheduler
