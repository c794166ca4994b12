// The processes of a cluster that run now.
#pragma once

#include <vector>

#include "daemon/cluster_folder.h"
#include "daemon/process.h"

namespace sluice::daemon {

std::vector<Process> running(const ClusterFolder& folder, const std::vector<Daemon>& daemons);
std::vector<Process> running_supervisors(const ClusterFolder& folder, const Setup& setup);

// Its socket stays, so commands wait for it to come back.
Result<> stop_controller(const ClusterFolder& folder);
// Stops the daemons, and removes their sockets so that commands do not wait for them. Jobs go on.
Result<> stop_daemons(const ClusterFolder& folder, const Setup& setup);

}  // namespace sluice::daemon
