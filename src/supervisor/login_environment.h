// The variables that a user has after logging in, for --export=NONE and --get-user-env.
#pragma once

#include "base/file.h"
#include "supervisor/process.h"

namespace sluice::supervisor {

constexpr Seconds kLoginTimeout = 60;

// Runs the user's login shell, which writes its variables to `output`.
ProcessPlan login_plan(const wire::Identity& user, int output);
// `output` is a file in memory.
Result<Variables> read_login_variables(int output);

}  // namespace sluice::supervisor
