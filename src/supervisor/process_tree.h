#pragma once

#include <sys/types.h>

#include <functional>
#include <vector>

#include "base/held_process.h"

namespace sluice::supervisor {

// Of all its threads. It reads only that process's entries in /proc, unless the kernel lacks CONFIG_PROC_CHILDREN.
std::vector<pid_t> children_of(pid_t parent);

// Parents first, and each once. It leaves out the descendants of a process for which `visit` gives false.
void visit_descendants(pid_t root, const std::function<bool(const HeldProcess&)>& visit);

// Kills the process group of a child of the caller, unless it is the caller's own. No fork outruns this, as one can
// outrun a walk of the tree.
void kill_group_of(pid_t child);

}  // namespace sluice::supervisor
