// The root of a linked cluster that only reads here. Like a node's root it owns no job, but it sees only what is
// public.
#pragma once

#include <string_view>

#include "core/state.h"

namespace sluice::core {

// In the place of a node's name, which has no blank.
constexpr std::string_view kOnAnotherCluster = "another cluster";

inline void confine_foreign_root(Actor& actor) {
  actor.admin = false;
  actor.confined_to_node = kOnAnotherCluster;
}

inline bool is_foreign_root(const Actor& actor) { return actor.confined_to_node == kOnAnotherCluster; }

}  // namespace sluice::core
