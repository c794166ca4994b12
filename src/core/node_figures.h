// A node as monitoring sees it. It costs a fraction of a NodeView.
#pragma once

#include "core/state.h"
#include "wire/figures.h"

namespace sluice::core {

wire::NodeStanding standing_of(State& state, const Node& node);
wire::NodeFigures figures_of(State& state, const Node& node);
// Brings NodeRecord::tally up to date, and saves the record if that changed it.
void update_tally(State& state, Node& node);

}  // namespace sluice::core
