// What the controller takes from its files.
#pragma once

#include <optional>
#include <string>

#include "model/cluster.h"

namespace sluice::controller {

struct Site {
  ClusterConfig config;
  std::string digest;
  std::optional<UserId> admin;  // SlurmUser, if this host knows the name.
  std::string own_user;         // "root(0)"
};

// It reads files and asks the user directory, so it is not for the loop.
Result<Site> read_site(const std::string& config_path);

}  // namespace sluice::controller
