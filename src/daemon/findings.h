// What sluice doctor looks at. Each check only reads.
#pragma once

#include <string>
#include <vector>

#include "daemon/cluster_folder.h"

namespace sluice::daemon {

struct Finding {
  std::string trouble;
  std::string remedy;
};
// A failure says why it could not be checked.
using Findings = Result<std::vector<Finding>>;
using Checkup = Findings(const ClusterFolder& folder, const Setup& setup);

// In host_findings.cpp.
Checkup check_daemons, check_own_keys, check_cgroups, check_disks;
// In cluster_findings.cpp. They ask the controller.
Checkup check_controllers, check_clock, check_certificates, check_nodes, check_users, check_configuration;

}  // namespace sluice::daemon
