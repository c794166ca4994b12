// The statuses of our own resources. One is written only if it has changed.
#pragma once

#include <optional>

#include "kube/workers.h"

namespace sluice::kube {

// What each part of the cluster waits for: empty if it is ready, and unset if it was not looked at.
struct Standing {
  std::optional<std::string> configuration;
  std::optional<std::string> logins;
  std::optional<std::string> workers;
};

// Returns what the first set that is not ready waits for. `counts` is null while the controller is away.
std::string report_sets(World& world, const AllCounts* counts);
void report_checks(World& world, const Standing& standing);
void report_cluster(World& world, const Standing& standing);

}  // namespace sluice::kube
