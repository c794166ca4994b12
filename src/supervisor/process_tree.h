#pragma once

#include <sys/types.h>

#include <functional>
#include <vector>

namespace sluice::supervisor {

// Of all its threads. It reads only that process's entries in /proc, unless the kernel lacks CONFIG_PROC_CHILDREN.
std::vector<pid_t> children_of(pid_t parent);

// Parents first. It leaves out the descendants of a process for which `visit` gives false.
void visit_descendants(pid_t root, const std::function<bool(pid_t)>& visit);

}  // namespace sluice::supervisor
