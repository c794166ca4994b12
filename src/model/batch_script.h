// What sbatch and REST both do for a batch job's script and environment.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "model/job_options.h"

namespace sluice {

// Refuses a script that could not run. The message may have several lines.
Result<> check_script(std::string_view text);

// Options that are for the job's steps reach srun through the environment. An enclosing job's do not.
void pass_on_to_steps(const JobRequest& request, std::vector<std::string>& variables);

}  // namespace sluice
