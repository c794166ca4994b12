// What processes use: from /proc while they run, and from the kernel's report once they have been reaped.
#pragma once

#include <sys/resource.h>
#include <sys/types.h>

#include "wire/steps.h"

namespace sluice::supervisor {

// 0 if it has gone.
pid_t parent_of(pid_t pid);
// Adds a running process, with the children that it has reaped.
void add_running(wire::TaskUsage& task, pid_t pid);
void add_reaped(Usage& total, const rusage& reaped);

}  // namespace sluice::supervisor
