// What the controller says of its nodes and checks, kept current from its events.
#pragma once

#include <mutex>
#include <set>
#include <thread>

#include "kube/controller_link.h"
#include "kube/mirror.h"
#include "kube/worker_plan.h"
#include "wire/care.h"

namespace sluice::kube {

class Census {
 public:
  Census(ControllerLink& link, Bell& bell);

  // Asks for whatever has changed. After a failure nothing is known, and nothing may be concluded.
  Result<> refresh(wire::Client& client, const Blueprint& blueprint);
  Milliseconds next_refresh() const { return next_health_; }
  // For the operator's own changes, which must not wait for their events.
  void doubt(const Texts& nodes);
  void doubt_all();
  bool has_doubts();

  const Nodes& nodes() const { return nodes_; }
  const std::vector<CheckView>& checks() const { return checks_; }

 private:
  void listen(const std::stop_token& stop, wire::Client client, Bell& bell);
  Result<> read_nodes(wire::Client& client, const Blueprint& blueprint, const Texts& names, bool is_new_link);
  Result<> read_health(wire::Client& client);

  Nodes nodes_;
  std::vector<CheckView> checks_;
  Milliseconds next_health_ = 0;
  bool is_known_ = false;
  std::mutex mutex_;
  std::set<std::string> doubted_;
  bool doubts_all_ = true;
  std::jthread listener_;
};

// Those of `nodes` that the controller has closed to new work and found empty just now, or does not have.
Result<Texts> confirm_vacant(wire::Client& client, const Texts& nodes);
// Those of them that have a job in any state, a suspended one too.
Result<std::set<std::string>> nodes_with_jobs(wire::Client& client, Texts nodes);

}  // namespace sluice::kube
