// Login pods and workers: the pods that the operator makes one by one, each with a token for its own name.
#pragma once

#include <set>

#include "kube/world.h"

namespace sluice::kube {

Result<> start_pod(World& world, const Json& pattern, const std::string& name, Instant cure = 0);
Result<> delete_pod(World& world, const std::string& name);

class Admissions {
 public:
  // Gives each pod of that role that has just got a host its Secret.
  void admit(World& world, std::string_view role);

 private:
  std::set<std::string> admitted_;  // Uids of pods that have yet to start.
};

// Empty once all are ready and up to date. Else what it waits for.
std::string keep_logins(World& world);

}  // namespace sluice::kube
