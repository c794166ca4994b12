// What `sluice health`, `sluice why NODE` and `scontrol reboot` ask of the core.
#pragma once

#include <memory>
#include <vector>

#include "core/privacy.h"
#include "core/state.h"
#include "wire/care.h"

namespace sluice::core {

Result<> care_for_nodes(State& state, const Actor& actor, const wire::CareVerb& verb);

class HealthLister {
 public:
  static Result<HealthLister> begin(const State& state, const Actor& actor, const wire::HealthQuery& query);
  // Returns whether there is more. Fails with Unreachable if the nodes have changed their indices.
  Result<bool> next_page(State& state, wire::HealthListing& page);

 private:
  HealthLister(const State& state, const Actor& actor, wire::HealthQuery query);

  Sight sight_;
  bool sees_commands_;
  wire::HealthQuery query_;
  std::shared_ptr<const ClusterConfig> config_;
  std::vector<NodeIndex> nodes_;
  std::size_t next_ = 0;
};

// What node daemons need in their Welcome. Null if the site has no checks.
std::shared_ptr<const wire::NodeChecks> checks_for(const State& state, NodeIndex node);

}  // namespace sluice::core
