// Turns each line that this process and its children write to standard error into JSON on standard output, and ships
// it to an OpenTelemetry endpoint if there is one.
#pragma once

#include "kube/json.h"

namespace sluice::kube {

// Once, with the pod's settings: `cluster`, `role` and `logs`.
Result<> start_log_relay(const Json& settings);
// Gives the lines so far a moment to get out, and ends the process. Other threads are left where they are.
[[noreturn]] void exit_after_logs(int status);

}  // namespace sluice::kube
