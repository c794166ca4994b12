// The routes from one node to some places of a step: its own, and a tree of other nodes. It keeps no message: after
// any loss it opens the places again, and each then says RouteRestored or repeats its outcome.
#pragma once

#include <list>
#include <memory>
#include <optional>
#include <vector>

#include "node/peer_messages.h"
#include "node/services.h"

namespace sluice::node {

class Job;

// Credit keeps a step's streams below this. Where a command ignores credit, the connection is cut, as if lost.
constexpr std::size_t kMaxBacklogBytes = 256 << 20;

class Fanout {
 public:
  // `on_news` is called only from the loop, and may destroy this.
  Fanout(Services& services, Places::Listener on_news)
      : services_(services), on_news_(std::make_shared<Places::Listener>(std::move(on_news))) {}
  Fanout(const Fanout&) = delete;
  Fanout& operator=(const Fanout&) = delete;

  // Once for each component. `job` is one that this node knows.
  void open(Job& job, OpenPlaces request);
  void send(const OrderForPlaces& order);
  void release();
  // From now on, places whose route is down have failed.
  void stop_retrying();

 private:
  struct Branch {
    std::shared_ptr<const OpenPlaces> request;  // Without targets.
    std::vector<Target> targets;                // Those that have not finished, by place.
    net::ConnectionPtr channel;
    net::Handle retry;
    std::int64_t retry_ms = 0;
    std::int64_t down_for_ms = 0;
  };

  void connect(Branch& branch, bool resume);
  void take(Branch& branch, std::string_view frame);
  void retry_later(Branch& branch);
  void retry(Branch& branch);

  Services& services_;
  std::shared_ptr<Places::Listener> on_news_;
  std::vector<wire::PlaceKey> own_;
  std::list<Branch> branches_;
  bool retrying_ = true;
};

}  // namespace sluice::node
