// Links to and from other node daemons. A link stays for a while after its last use, since a handshake costs more than
// a step.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <tuple>

#include "net/link.h"
#include "wire/node_link.h"

namespace sluice::node {

class Peers {
 public:
  using OnChannel = std::function<void(net::ConnectionPtr channel, const std::string& peer)>;

  Peers(net::Loop& loop, net::CredentialsPtr credentials) : loop_(loop), credentials_(std::move(credentials)) {}

  // The port in use: `wanted_port` if that is free.
  Result<std::uint16_t> listen(const std::string& address, std::uint16_t wanted_port, OnChannel on_channel);
  net::ConnectionPtr open_channel(const wire::NodeContact& contact, net::Caller caller);
  // Ends the links with their holders, and makes no new ones.
  void revoke(const wire::Revocations& revocations);

 private:
  using Address = std::tuple<std::string, std::string, std::uint16_t>;
  struct Dialled {
    net::LinkPtr link;  // Each open channel has a copy.
    bool used = false;  // Since the last sweep.
  };

  void accept(net::LinkPtr link, const OnChannel& on_channel);
  void sweep_later();

  net::Loop& loop_;
  net::CredentialsPtr credentials_;
  net::Handle listener_;
  std::map<Address, Dialled> dialled_;
  std::map<const net::Link*, net::LinkPtr> accepted_;
  net::Handle sweep_;
};

}  // namespace sluice::node
