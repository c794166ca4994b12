// The node's one link to the controller, which it dials again for as long as it runs.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "net/link.h"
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

  ControllerLink(net::Loop& loop, const Options& options, net::CredentialsPtr credentials)
      : loop_(loop), options_(options), credentials_(std::move(credentials)) {}

  void start(std::uint64_t highest_epoch, Handlers handlers);
  // Dropped while the node is not registered.
  void send(const wire::FromNode& message);
  // Null while the node is not registered.
  net::ConnectionPtr open_channel(net::Caller caller);

 private:
  void dial();
  void take(std::string_view frame);
  void welcome(wire::Welcome message);
  void beat_later();
  void hang_up(const std::string& why, std::int64_t pause_ms);

  net::Loop& loop_;
  const Options& options_;
  net::CredentialsPtr credentials_;
  Handlers handlers_;
  net::LinkPtr link_;
  net::Handle timer_;  // For the next heartbeat, or the next try.
  bool registered_ = false;
  std::vector<wire::ToNode> early_orders_;
  std::uint64_t epoch_ = 0;
  Seconds node_timeout_ = 0;
  int silent_beats_ = 0;
  std::int64_t redial_ms_ = 0;
  std::string last_complaint_;
};

}  // namespace sluice::node
