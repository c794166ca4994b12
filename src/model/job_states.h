// The states and jobs that a filter names.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/job.h"

namespace sluice {

// Slurm's states that no job is ever in are valid, and add nothing. The error's detail is the word that is no state.
Result<std::vector<JobState>> parse_states(std::string_view list);
std::string known_job_states();

// Without their steps, which the controller would pass over anyway.
std::vector<JobRef> whole_jobs(std::vector<JobRef> refs);

}  // namespace sluice
