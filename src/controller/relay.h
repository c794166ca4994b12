// How commands on a standby's host reach the controller that leads.
#pragma once

#include "controller/controller.h"
#include "net/uplink.h"

namespace sluice::controller {

class Relay {
 public:
  Relay(net::Loop& loop, net::CredentialsPtr credentials, const Options& options);

  // False while no other controller answers. If the leader goes, the command is cut off and tries again.
  // `first_frame` is one that has been read from it already.
  bool pass(const net::ConnectionPtr& command, std::string_view first_frame = {});

 private:
  net::Uplink uplink_;
};

}  // namespace sluice::controller
