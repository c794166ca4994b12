// The controller's end of its links to nodes, login hosts and standbys.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <unordered_map>

#include "controller/engine.h"
#include "controller/registrar.h"
#include "controller/via.h"
#include "net/link.h"
#include "wire/node_link.h"

namespace sluice::controller {

class NodeLinks {
 public:
  struct Peer {
    net::LinkPtr link;
    std::string local_socket;  // If it is on the controller's host.
    wire::VersionTaken taken;
  };
  using OnRelay = std::function<void(net::ConnectionPtr command, const Via& via)>;

  NodeLinks(Host& host, Engine& engine, OnRelay on_relay)
      : registrar(host, engine, [this] { enforce_revocations(); }),
        host_(host),
        engine_(engine),
        on_relay_(std::move(on_relay)) {}

  void accept(net::LinkPtr link);
  // Once durable, and only over the link that the node has now.
  void send(core::Order order);
  // After a reconfigure.
  void welcome_all();
  // Null unless it has registered and is still connected.
  const Peer* find(const std::string& node) const;
  // Cuts the links of revoked hosts, and tells the other nodes once that is durable.
  void enforce_revocations();
  // Of the joined hosts that are connected.
  std::map<std::uint64_t, std::string> addresses_by_serial() const;

  Registrar registrar;
  // Welcome::version, for a node that has confirmed that much.
  std::function<std::string(const wire::VersionTaken&)> version_for;

 private:
  void on_frame(net::Link* link, std::string_view frame);
  void on_greeting(net::Link* link, wire::FromNode& message);
  void on_register(net::Link* link, wire::Register& registration);
  void open_gateway(net::Link* link, std::string host);
  void admit_newcomers_soon(std::int64_t delay_ms);
  void admit_newcomers();
  void cut_off_revoked();
  bool is_revoked(const net::Link& link);
  std::vector<net::LinkPtr> all_links() const;
  void drop(net::Link* link);
  void refuse(net::Link* link, const std::string& why);
  void send_when_durable(const net::LinkPtr& link, const wire::ToNode& message);
  void send_launch(const net::LinkPtr& link, core::LaunchOrder order);
  wire::Welcome welcome_for(const net::Link& link);
  wire::NodeContact contact_of(const std::string& node);

  Host& host_;
  Engine& engine_;
  OnRelay on_relay_;
  std::map<net::Link*, net::LinkPtr> unregistered_;
  // Those of them that wait to become dynamic nodes.
  std::map<net::Link*, wire::Register> newcomers_;
  net::Handle newcomers_timer_;
  // Login hosts and standbys, which only relay commands.
  std::map<net::Link*, net::LinkPtr> gateways_;
  bool revocations_due_ = false;
  std::vector<std::uint64_t> revocations_told_;
  std::string outer_address_;  // Of this host, as another one has reached it.
  std::unordered_map<std::string, Peer> peers_;
  // Kept from one node of a launch to the next, which keeps a wide one linear.
  JobPtr described_job_;
  std::vector<std::string> hook_variables_;
};

}  // namespace sluice::controller
