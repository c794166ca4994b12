// What the controller takes from its files.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "controller/controller.h"
#include "model/cluster.h"

namespace sluice::api {
struct Policy;
}

namespace sluice::controller {

struct Origin;

struct Site {
  ClusterConfig config;
  std::string digest;
  std::optional<UserId> admin;  // SlurmUser, if this host knows the name.
  std::string own_user;         // "root(0)"
  std::shared_ptr<const api::Policy> rest;
  std::shared_ptr<const Origin> origin;  // The files that it was made from: controller/origin.h.
};

constexpr std::string_view kStoreUrlChanged =
    "StoreUrl has changed, which takes 'sluice move-store', or 'sluice down' and 'sluice up'";

// It reads files and asks the user directory, so it is not for the loop.
Result<Site> read_site(const std::string& config_path);
// Also the keys and the certificate of REST.
Result<Site> read_site_to_serve(const Options& options);

// For the commands that use this controller's socket.
void publish_plugins(const Options& options, const Site& site);

}  // namespace sluice::controller
