// Signals, notices and steps' limits. No job's record implies them, so each is stored until its node has obeyed it.
#pragma once

#include "core/state.h"

namespace sluice::core {

// For the node that manages the job's steps.
void order_once(State& state, const JobRecord& job, decltype(NumberedOrder::what) what);
void node_reports(State& state, Node& node, const Obeyed& obeyed);
void repeat_numbered_orders(State& state, const Node& node);
// The node has no work left that they could be for.
void drop_numbered_orders(State& state, Node& node);
Result<> restore_numbered_orders(State& state, const std::vector<NamedRecord>& stored);

}  // namespace sluice::core
