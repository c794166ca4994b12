// Where the controller listens. The leader takes nodes, commands and REST; a standby passes commands on to the leader.
#pragma once

#include <optional>

#include "controller/leadership.h"
#include "controller/relay.h"
#include "net/link.h"

namespace sluice::controller {

class Doors {
 public:
  Doors(Host& host, net::CredentialsPtr credentials) : host_(host), credentials_(std::move(credentials)) {}

  Result<> open_socket(Leadership& leadership);
  // After each change of the leader.
  Result<> adjust(Leadership& leadership);

 private:
  Result<> open_rest(Leadership& leadership);
  void stand_in(const net::ConnectionPtr& command, std::string_view frame, const Leadership& leadership);

  Host& host_;
  net::CredentialsPtr credentials_;
  net::Handle socket_;
  net::Handle port_;
  std::optional<Relay> relay_;
};

}  // namespace sluice::controller
