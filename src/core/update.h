// scontrol update, for jobs and steps. A job takes all of the changes or none.
#pragma once

#include "core/sweep.h"
#include "core/verdicts.h"

namespace sluice::core {

// The expression of any Dependency= among the changes, for ids_to_recall().
std::string_view new_dependency(const UpdateJobs& request);
// With `verdicts`, each job takes the changes that the site's filters have left for it.
Sweep update_jobs(State& state, const Actor& actor, const UpdateJobs& request, const std::vector<JobPtr>& recalled,
                  std::shared_ptr<const Verdicts> verdicts = nullptr);
Sweep update_step(State& state, const Actor& actor, const UpdateStep& request);

}  // namespace sluice::core
