// Where the rest of the core meets checks, reboots and cures. They act only in advance_care(), so these calls are safe
// in the middle of any change.
#pragma once

#include <string>
#include <vector>

#include "core/state.h"

namespace sluice::core {

Result<> restore_care(State& state, const std::vector<NamedRecord>& stored);
// With each new State::config, before its nodes are reviewed.
void configure_care(State& state);
// Puts what has changed into State::batch.
void store_care(State& state);
// The node leaves the cluster.
void forget_care(State& state, const Node& node);

// Something about the node has changed.
void nudge_care(State& state, const Node& node);
// One step. Returns whether there was one.
bool advance_care(State& state);
Instant next_care_time(const State& state);

// It takes no new work for now, though it may not be drained: it reboots, or is being checked after its start.
bool is_withheld(const Node& node);

// What a node was before a registration.
struct FormerSelf {
  std::string incarnation;
  std::string machine;
};
// Once its record tells of the registration.
void care_for_arrival(State& state, Node& node, const FormerSelf& before);

}  // namespace sluice::core
