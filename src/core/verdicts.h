// What the site's filters have made of a change, for each job that it names.
#pragma once

#include <map>
#include <utility>
#include <vector>

#include "model/cluster.h"
#include "model/job.h"

namespace sluice::core {

inline bool is_changeable(const JobRecord& job) { return !is_over(job.state) || job.requeue_when_clear; }

class Verdicts {
 public:
  using One = Result<std::vector<Setting>>;
  using Keys = std::pair<JobKey, JobKey>;

  // A task that leaves its array's record meanwhile has the verdict on that.
  static Keys keys_of(const JobRecord& job) {
    return {job.key, job.array && !job.array->is_task ? job.array->first_key : JobKey::None};
  }

  void add(Keys keys, One verdict) {
    if (keys.second != JobKey::None) of_arrays_.emplace(keys.second, verdict);
    of_jobs_.emplace(keys.first, std::move(verdict));
  }

  One on(const JobRecord& job) const {
    if (const auto found = of_jobs_.find(job.key); found != of_jobs_.end()) return found->second;
    const auto found = job.array ? of_arrays_.find(job.array->first_key) : of_arrays_.end();
    return found != of_arrays_.end() ? found->second : fail("The job changed while the request was checked; try again");
  }

 private:
  std::map<JobKey, One> of_jobs_;
  std::map<JobKey, One> of_arrays_;
};

}  // namespace sluice::core
