#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/ids.h"

namespace sluice::controller {

struct Options {
  std::string config_path;
  std::string store_path;
  std::string store_url;  // Empty: the store is that file.
  std::string credentials_path;
  std::string authority_path;
  std::string socket_path;
  std::string name;                            // Which SlurmctldHost this is; empty if there is none.
  std::string listen_address;                  // Numeric, or net::kAnyAddress.
  std::uint16_t port = 0;                      // The same on every controller.
  std::vector<std::string> other_controllers;  // Their addresses.
  std::string rest_socket_path;
  std::uint16_t rest_port = 0;      // Unless the site names addresses.
  std::optional<UserId> only_user;  // A cluster of one's own refuses everyone else.
  // Nodes run on this host, whatever their definitions say, so their hardware is not held against them.
  bool trust_configured_hardware = false;
  std::string supervisor_path;  // The sluice-supervisor program, which runs the site's programs.
  std::string scripts_folder;   // For those that come with an applied version.
};

// Serves until SIGTERM, SIGINT or scontrol shutdown, and leaves the socket in place for the next start. SIGHUP
// reconfigures. The caller has opened the log.
Result<> run(const Options& options);

}  // namespace sluice::controller
