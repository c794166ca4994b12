#pragma once

#include "base/error.h"

namespace sluice::kube {

bool is_shared_root_filled();
// Makes the shared volume the container's root. Whatever was mounted in the container is mounted there too, and so are
// /run, /tmp and Sluice's programs, which thus stay the pod's own.
Result<> enter_shared_root();
// For the controller, which stays outside: it looks users and groups up in the shared root's files.
Result<> adopt_shared_users();

}  // namespace sluice::kube
