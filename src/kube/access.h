// The cluster's keys, and the operator's own way to the controller.
#pragma once

#include "kube/world.h"

namespace sluice::kube {

class Access {
 public:
  // Gives the blueprint its addresses and its keys' digest. False while it lacks either.
  bool provide(World& world, bool may_make_keys);

 private:
  Result<> load_keys(World& world, bool may_make_keys);
  Result<> dial_own(World& world);
  Result<> join_external(World& world);

  std::string cluster_uid_;
  std::map<std::string, TextMap> secrets_;  // By name. One that is deleted is made again from here.
  Milliseconds next_look_ = 0;
  std::string route_;
  Milliseconds next_join_ = 0;
};

}  // namespace sluice::kube
