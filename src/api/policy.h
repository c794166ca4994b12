// What the REST server takes from the site's files. A reconfigure replaces it whole.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "api/tokens.h"
#include "model/cluster.h"
#include "net/blocking_socket.h"

namespace sluice::api {

struct Policy {
  TokenKeys tokens;
  net::SiteCertificatePtr certificate;
  std::vector<std::string> host_names;  // In lower case.
  std::string cluster_name;
  std::optional<UserId> admin;  // SlurmUser
  bool has_private_data = false;
  bool open_metrics = false;
};
using PolicyPtr = std::shared_ptr<const Policy>;

constexpr std::string_view kDefaultKeyName = "jwt_hs256.key";  // Slurm's, so that a site's key is found.

// It reads files. Unless the site names a key, it is the one in `state_folder`, which is made if it is missing.
Result<Policy> load_policy(const ClusterConfig& config, const std::string& state_folder);

}  // namespace sluice::api
