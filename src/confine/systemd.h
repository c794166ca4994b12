// systemd owns the tree of version 2, so jobs live in a scope that it delegates. They cannot live in the daemon's
// service: systemd could not start a process in a group that passes on controllers, so the daemon could not restart.
#pragma once

#include <sys/types.h>

#include <string>

#include "model/confinement.h"

namespace sluice::confine {

bool runs_systemd();
// Whether `group` is that of a service with Delegate=yes, of which this is the main process.
bool is_delegated_service(const std::string& group);
// The group of the scope `name`, which is started if need be. `pid` is moved into it, and keeps it alive.
Result<std::string> join_scope(const CgroupSettings& settings, const std::string& name, pid_t pid);

}  // namespace sluice::confine
