// This node's part in the trees of steps that other nodes manage.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "node/fanout.h"
#include "node/jobs.h"

namespace sluice::node {

class Relays {
 public:
  Relays(Services& services, Jobs& jobs) : services_(services), jobs_(jobs) {}

  // `parent` is paused, and comes from the node named `peer`.
  void open(const net::ConnectionPtr& parent, const std::string& peer, OpenPlaces request);

 private:
  // It lasts as long as its parent's channel, and may so outlive the job here.
  struct Relay {
    net::ConnectionPtr parent;
    std::unique_ptr<Fanout> routes;
  };

  void start(const net::ConnectionPtr& parent, Job& job, OpenPlaces request);

  Services& services_;
  Jobs& jobs_;
  std::map<wire::PlaceKey, Relay> relays_;
};

}  // namespace sluice::node
