#pragma once

#include "model/node.h"

namespace sluice::node {

// What this process may use of its host. hwloc runs in a short-lived child, so that the caller stays small.
Hardware detect_hardware();

}  // namespace sluice::node
