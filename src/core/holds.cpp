#include "core/holds.h"

#include <algorithm>

#include "core/nodes.h"
#include "wire/care.h"

namespace sluice::core {

void put_hold(State& state, Node& node, HoldRequest request) {
  if (!node.care) node.care = std::make_shared<NodeCare>();
  auto& holds = node.care->holds;
  std::erase_if(holds, [&](const NodeHold& hold) { return hold.owner == request.owner; });
  state.note("node {} drained: {}", node.record.name, request.reason);
  if (!std::exchange(node.record.drain, true)) set_reason(state, node, request.reason, request.by);
  holds.push_back({request.owner, request.cause, request.reason, request.by.user, request.by.uid, state.now});
  save_node(state, node);
}

void lift_hold(State& state, Node& node, std::string_view owner) {
  if (!has_hold(node, owner)) return;
  std::erase_if(node.care->holds, [&](const NodeHold& hold) { return hold.owner == owner; });
  node.record.drain = !node.care->holds.empty();
  if (!node.record.drain && !node.record.down) set_reason(state, node, "", {});
  save_node(state, node);
}

void lift_all_holds(State& /*state*/, Node& node) {
  if (node.care) node.care->holds.clear();
  node.record.drain = false;
}

bool has_hold(const Node& node, std::string_view owner) {
  return node.care && std::ranges::count(node.care->holds, owner, &NodeHold::owner) != 0;
}

void node_reports(State& state, Node& node, const CareReport& report) {
  const auto& [owner, cause, reason] = std::get<HoldAsked>(report.news->what);
  put_hold(state, node, {owner, cause, reason});
  state.effects.orders.push_back(
      {node.record.name, CareOrder{std::make_shared<CareInstruction>(CareNoted{report.serial})}});
}

}  // namespace sluice::core
