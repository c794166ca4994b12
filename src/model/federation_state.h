// How a cluster's state in its federation is shown.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <utility>

#include "model/accounts.h"

namespace sluice {

// In FederationState's order.
inline constexpr auto kFederationStates =
    std::to_array<std::string_view>({"ACTIVE", "INACTIVE", "DRAIN", "DRAIN+REMOVE"});
inline constexpr std::array kFederationStateNumbers{1, 2, 17, 49};

inline std::string_view state_name(FederationState state) {
  return kFederationStates[std::to_underlying(state) % kFederationStates.size()];
}
inline std::string federation_state_name(const ClusterRecord& cluster) {
  return std::string(cluster.federation.empty() ? "NA" : state_name(cluster.federation_state));
}
inline int federation_state_number(const ClusterRecord& cluster) {
  if (cluster.federation.empty()) return 0;
  return kFederationStateNumbers[std::to_underlying(cluster.federation_state) % kFederationStates.size()];
}

}  // namespace sluice
