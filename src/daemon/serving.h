// What each daemon does first.
#pragma once

#include "daemon/cluster_folder.h"

namespace sluice::daemon {

constexpr std::string_view kNodeProgram = "sluice-node";

struct Serving {
  Setup setup;
  UniqueFd pid_lock;
};

// From the flags of slurmctld and slurmd.
struct ServingOptions {
  std::string process_name;
  std::string log_path;
  bool verbose = false;
  bool tells_systemd = false;
};

// Fails if the daemon already runs. Its log goes to standard error.
Result<Serving> begin_serving(const ClusterFolder& folder, const Daemon& daemon, const ServingOptions& options);
// For a unit of Type=notify.
void tell_systemd_ready();

}  // namespace sluice::daemon
