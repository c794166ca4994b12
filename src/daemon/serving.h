// What each daemon does first.
#pragma once

#include "daemon/cluster_folder.h"

namespace sluice::daemon {

constexpr std::string_view kNodeProgram = "sluice-node";

struct Serving {
  Setup setup;
  UniqueFd pid_lock;
};

// Fails if the daemon already runs. Its log goes to standard error.
Result<Serving> begin_serving(const ClusterFolder& folder, const Daemon& daemon);

}  // namespace sluice::daemon
