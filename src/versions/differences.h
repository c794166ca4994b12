// How two configurations differ in meaning. No secret is in the result.
#pragma once

#include <string>
#include <vector>

#include "config/files.h"
#include "model/versions.h"

namespace sluice::versions {

using Changes = std::vector<PlannedChange>;

// The keys whose values differ, in the order of `after`, and then those that only `before` has.
std::vector<Alteration> alterations(const std::vector<Setting>& before, const std::vector<Setting>& after);

// Cluster keys, nodes, node sets and partitions. Nodes that change alike make one change.
void add_differences(const ClusterConfig& before, const ClusterConfig& after, Changes& changes);
// All that those do not show: siblings, scripts, cloud lines and unlisted keys.
void add_differences(const config::Reading& before, const config::Reading& after, Changes& changes);

}  // namespace sluice::versions
