#pragma once

#include <optional>
#include <string>

#include "net/link.h"

namespace sluice::wire {
enum class RootRights : std::uint8_t;
}

namespace sluice::controller {

// The daemon that relays a command, as its certificate has it. Blank for the controller's own socket.
struct Via {
  net::PeerIdentity daemon;
  std::uint64_t serial = 0;
  std::string host;  // Where it runs, for AllocNodes; empty for this host.
  // For a command from another cluster, which `daemon` then names: who calls there, and the most that its root may do.
  std::optional<std::string> foreign_user;
  wire::RootRights root_rights{};
  std::uint32_t hops = 0;  // How often a controller has passed the request on to the cluster that has its job.
};

}  // namespace sluice::controller
