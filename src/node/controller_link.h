// The node's one link to the leading controller, which it dials again for as long as it runs.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "net/uplink.h"
#include "node/node_daemon.h"
#include "wire/node_link.h"

namespace sluice::node {

class ControllerLink {
 public:
  struct Handlers {
    std::function<wire::Register()> registration;
    // Once the controller has welcomed this node on a new link: time to repeat what it is owed.
    net::Callback on_registered;
    // On each link the first is a Welcome.
    std::function<void(wire::ToNode)> on_order;
    net::OnConnection on_channel;
  };

  ControllerLink(net::Loop& loop, const Options& options, net::CredentialsPtr credentials);

  // With what the last Welcome said, if there was one.
  void start(const wire::Welcome& last, Handlers handlers);
  // Dropped while the node is not registered.
  void send(const wire::FromNode& message);
  // Null while the node is not registered.
  net::ConnectionPtr open_channel(net::Caller caller);
  // The figures of power go in each heartbeat from now on, and in one at once.
  void report_power(const NodeHealth& power);
  // For when the hardware has changed.
  void register_again();
  // Why the controller will not have this host, if that is what keeps it from registering.
  const std::string& refusal() const { return refusal_; }

 private:
  wire::Heartbeat heartbeat() const;
  void take(std::string_view frame);
  void welcome(wire::Welcome message);
  void follow(const wire::Welcome& message);
  void renew(const wire::Renewal& renewal);
  void back_off(std::string why);
  void lost(const std::string& why);

  const Options& options_;
  net::CredentialsPtr credentials_;
  Handlers handlers_;
  net::Uplink uplink_;
  bool registered_ = false;
  std::vector<wire::ToNode> early_orders_;
  std::uint64_t epoch_ = 0;
  std::string last_complaint_;
  std::string refusal_;
  NodeHealth power_;
};

}  // namespace sluice::node
