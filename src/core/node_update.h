#pragma once

#include "core/state.h"
#include "model/commands.h"

namespace sluice::core {

// Changes all of the nodes or none.
Result<> update_nodes(State& state, const Actor& actor, const UpdateNodes& update);

}  // namespace sluice::core
