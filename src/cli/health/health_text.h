#pragma once

#include <string>

#include "wire/care.h"

namespace sluice::cli {

// The checks, and the nodes that need attention.
std::string describe_cluster_health(const wire::HealthListing& listing);
// Each node, with its history.
std::string describe_node_health(const wire::HealthListing& listing);
std::string describe_runs(const CheckView& view);

}  // namespace sluice::cli
