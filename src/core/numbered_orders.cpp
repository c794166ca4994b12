#include "core/numbered_orders.h"

#include <algorithm>

#include "core/steps.h"
#include "wire/codec.h"

namespace sluice::core {
namespace {

constexpr std::string_view kKind = "order";

std::string record_name(const Node& node, const NumberedOrder& order) {
  return format("{}/{}/{}", kKind, node.record.name, order.serial);
}

}  // namespace

void order_once(State& state, const JobRecord& job, decltype(NumberedOrder::what) what) {
  Node* node = state.find_node(step_manager(state, job));
  if (node == nullptr) return;
  const auto& order =
      node->unconfirmed.emplace_back(state.counters.epoch << 32 | ++state.orders_numbered, std::move(what));
  state.batch.named.push_back({record_name(*node, order), wire::encode(order)});
  state.effects.orders.push_back({node->record.name, order});
}

void node_reports(State& state, Node& node, const Obeyed& obeyed) {
  auto& orders = node.unconfirmed;
  const auto later = std::ranges::upper_bound(orders, obeyed.serial, {}, &NumberedOrder::serial);
  for (auto order = orders.begin(); order != later; ++order) state.batch.named.push_back({record_name(node, *order)});
  orders.erase(orders.begin(), later);
}

void repeat_numbered_orders(State& state, const Node& node) {
  for (const auto& order : node.unconfirmed) state.effects.orders.push_back({node.record.name, order});
}

void drop_numbered_orders(State& state, Node& node) { node_reports(state, node, Obeyed{UINT64_MAX}); }

Result<> restore_numbered_orders(State& state, const std::vector<NamedRecord>& stored) {
  for (const auto& [name, bytes] : stored) {
    const auto parts = split(name, "/");
    if (parts.size() != 3 || parts[0] != kKind) continue;
    auto order = wire::decode<NumberedOrder>(bytes);
    if (!order) return fail(order.error());
    if (const auto index = find_node(state.site, parts[1])) {
      auto& orders = state.nodes[*index].unconfirmed;
      const auto place = std::ranges::upper_bound(orders, order->serial, {}, &NumberedOrder::serial);
      orders.insert(place, std::move(*order));
    } else {
      state.batch.named.push_back({name});
    }
  }
  return {};
}

}  // namespace sluice::core
