#pragma once

#include <string>

#include "net/link.h"

namespace sluice::controller {

// The daemon that relays a command, as its certificate has it. Blank for the controller's own socket.
struct Via {
  net::PeerIdentity daemon;
  std::uint64_t serial = 0;
  std::string host;  // Where it runs, for AllocNodes; empty for this host.
};

}  // namespace sluice::controller
