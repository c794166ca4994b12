// Programs that a command runs on its own host.
#pragma once

#include <sys/types.h>

#include <span>
#include <string>

#include "base/error.h"
#include "model/job.h"
#include "model/job_environment.h"

namespace sluice::cli {

Variables own_variables();

// Searches PATH. The child has no signal blocked. With `output_fd`, that is its standard output.
Result<pid_t> start_child(std::span<const std::string> arguments, const Variables& variables, int output_fd = -1);
ExitStatus exit_status_of(int wait_status);
ExitStatus wait_for_child(pid_t pid);

}  // namespace sluice::cli
