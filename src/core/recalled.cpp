#include "core/recalled.h"

namespace sluice::core {

Recalled::Recalled(const std::vector<JobPtr>& jobs) {
  if (jobs.empty()) return;
  index_ = std::make_shared<decltype(index_)::element_type>();
  for (const auto& job : jobs) {
    const JobId family = job->array ? job->array->id : (job->het ? job->het->leader : job->id);
    const auto task = job->array && job->array->is_task ? job->array->tasks.front() : kUnlimited;
    index_->emplace(std::pair(family, task), job);
    if (job->id != family) index_->emplace(std::pair(job->id, task), job);
  }
}

std::vector<JobPtr> Recalled::named(const JobRef& ref) const {
  std::vector<JobPtr> jobs;
  if (!index_) return jobs;
  const auto add = [&](std::uint32_t first, std::uint32_t last) {
    const auto end = index_->upper_bound({ref.id, last});
    for (auto it = index_->lower_bound({ref.id, first}); it != end; ++it) {
      if (names(ref, *it->second)) jobs.push_back(it->second);
    }
  };
  if (ref.tasks.empty()) {
    add(0, kUnlimited);
  } else {
    add(ref.tasks.front(), ref.tasks.back());
    if (ref.tasks.back() != kUnlimited) add(kUnlimited, kUnlimited);
  }
  return jobs;
}

}  // namespace sluice::core
