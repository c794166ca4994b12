// Reads the first frame of each connection, checks who sent it, and finds who is to serve it.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "node/jobs.h"
#include "node/relays.h"

namespace sluice::node {

class FrontDoor {
 public:
  FrontDoor(Services& services, Jobs& jobs) : services_(services), jobs_(jobs), relays_(services, jobs) {}

  void from_command(net::ConnectionPtr connection);
  void from_controller(net::ConnectionPtr channel);
  void from_peer(net::ConnectionPtr channel, const std::string& peer);

 private:
  // The connection is paused. It closes unless the handler keeps it.
  using OnFirstFrame = std::function<void(const net::ConnectionPtr&, std::string_view frame)>;

  void read_first_frame(net::ConnectionPtr connection, OnFirstFrame on_frame);
  void take_request(const net::ConnectionPtr& connection, std::string_view frame);
  // Says whether it could do without the controller.
  bool open_directly(const net::ConnectionPtr& connection, wire::OpenJob request);
  void pass_to_controller(const net::ConnectionPtr& connection, std::string_view frame);
  void open_job(const net::ConnectionPtr& connection, Job* job, const JobRef& ref);
  void serve_output(const net::ConnectionPtr& connection);
  void list_processes(const net::ConnectionPtr& connection, const wire::ListProcesses& request);

  Services& services_;
  Jobs& jobs_;
  Relays relays_;
  std::map<const net::Connection*, net::ConnectionPtr> waiting_;
};

}  // namespace sluice::node
