// All that a cluster is made from, and the names of its parts.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"
#include "kube/resources.h"

namespace sluice::kube {

struct Blueprint {
  Resource cluster;
  std::vector<Resource> sets;
  std::vector<Resource> checks;
  Texts addresses;          // Of the controllers. Empty until each has one.
  std::string keys_digest;  // Pods that joined with other keys are of no use.

  const Json& spec() const { return cluster.spec; }
  bool is_external() const { return static_cast<bool>(spec().at("controller.external")); }
  std::int64_t controllers() const { return is_external() ? 0 : spec().at("controller.replicas").number(1); }
  bool refills() const { return spec()["maintenance"] == "Refill"; }
  bool is_stopped() const { return refills() || spec()["maintenance"] == "Stop"; }

  std::string name_of(std::string_view part) const { return format("{}-{}", cluster.name, part); }
  std::string controller_name(std::int64_t index) const { return name_of(format("controller-{}", index)); }
  // It tells this cluster's nodes from any others that the controller has.
  std::string feature() const { return "k8s-" + cluster.name; }
};

}  // namespace sluice::kube
