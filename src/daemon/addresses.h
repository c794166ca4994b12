// Which of the configuration's controllers this host is, and so where it listens.
#pragma once

#include "daemon/cluster_folder.h"

namespace sluice::daemon {

// Fills in the controller's name, addresses and port. Only root's controller listens beyond loopback, and only if
// this host is a SlurmctldHost and the nodes are not all local. `name` is empty, or says which one it is.
Result<> choose_addresses(Setup& setup, const DaemonSettings& asked, const std::string& name, const Setup& last);

}  // namespace sluice::daemon
