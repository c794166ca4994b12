// Which nodes and cores a reservation gets.
#pragma once

#include "core/state.h"

namespace sluice::core {

std::uint32_t cores_of(const NodeConfig& node);
// For one of the reservation's nodes.
IndexSet reserved_cores(const Reservation& reservation, const NodeConfig& node);

// Sets the reservation's nodes and cores. It takes all of `given`, or if it has a count, those first. `before` is what
// it was until this change, if it is not new.
Result<> choose_nodes(State& state, Reservation& reservation, const std::vector<NodeIndex>& given,
                      const Reservation* before);

// One for all nodes, or for all of a partition, gains and loses nodes with it.
void follow_configuration(const ClusterConfig& config, Reservation& reservation);

struct Replacement {
  bool swapped = false;
  bool wanting = false;  // A node is due to be replaced, and none can take its place.
};
// Replaces nodes that are out of service, or under REPLACE, busy.
Replacement replace_nodes(State& state, Reserved& reserved);

}  // namespace sluice::core
