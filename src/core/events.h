// Keeps the record of events. Each function compares what is with the event that is open, so it may be called at any
// time, and after a restart.
#pragma once

#include "core/state.h"

namespace sluice::core {

// A node that drains is out of service only once its last job has gone.
void note_node_state(State& state, const Node& node);
void note_instance(State& state, const Node& node);
void note_cluster_size(State& state);
void note_reservations(State& state);

}  // namespace sluice::core
