#pragma once

#include "kube/json.h"

namespace sluice::kube {

// As the first process of a controller's, login or worker's pod. It waits for whatever that needs, so pods may start in
// any order. Returns when the container should end.
Result<> run_pod(const Json& settings);

}  // namespace sluice::kube
