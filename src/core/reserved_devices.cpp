#include "core/reserved_devices.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <utility>

#include "base/text.h"

namespace sluice::core {
namespace {

bool is_device_for(const GresAsk& ask, const Gres& gres) {
  return ask.matches(gres) && gres.device && !is_gpu_share(gres.name) && !gres.never_used_up;
}

}  // namespace

bool wants_devices(const Reservation& reservation) {
  return !reservation.gres_in_all.empty() || !reservation.gres_per_node.empty();
}

bool is_part_of(const Gres& held, const Gres& device) {
  return held.device == device.device && (held.name == device.name || (device.name == kGpu && is_gpu_share(held.name)));
}

DeviceChoice::DeviceChoice(const ClusterConfig& config, std::vector<GresAsk> asks, IsVacant is_vacant)
    : config_(config), asks_(std::move(asks)), is_vacant_(std::move(is_vacant)) {}

Result<DeviceChoice> DeviceChoice::make(const ClusterConfig& config, const Reservation& reservation,
                                        IsVacant is_vacant) {
  Resources asked;
  asked.tres_per_job = reservation.gres_in_all;
  asked.tres_per_node = reservation.gres_per_node;
  auto asks = parse_gres_asks(asked);
  if (!asks) return fail(asks.error());
  for (const auto& ask : *asks) {
    if (std::ranges::none_of(std::views::join(config.gres_layouts),
                             [&](const Gres& gres) { return is_device_for(ask, gres); })) {
      return fail(ErrorCode::InvalidGres,
                  format("only whole devices can be reserved, and no node has any of {}{}{}", printable(ask.name),
                         ask.type.empty() ? "" : ":", printable(ask.type)));
    }
  }
  return DeviceChoice(config, std::move(*asks), std::move(is_vacant));
}

std::vector<Gres> DeviceChoice::vacant(NodeIndex node, const GresAsk& ask) const {
  std::vector<Gres> devices;
  for (const auto& gres : config_.gres_layouts[config_.nodes[node].gres_layout]) {
    if (is_device_for(ask, gres) && is_vacant_(node, gres)) devices.push_back(gres);
  }
  return devices;
}

void DeviceChoice::arrange(std::vector<NodeIndex>& nodes) const {
  std::map<NodeIndex, std::uint64_t> towards_totals;
  std::vector<NodeIndex> kept;
  for (const auto node : nodes) {
    const auto [gives, is_new] = towards_totals.try_emplace(node);
    if (!is_new) continue;
    bool has_enough = true;
    for (const auto& ask : asks_) {
      const std::uint64_t count = vacant(node, ask).size();
      has_enough = has_enough && count >= ask.per_node;
      gives->second += std::min(count, ask.per_job);
    }
    const bool has_totals = std::ranges::any_of(asks_, &GresAsk::per_job);
    if (has_enough && (gives->second > 0 || !has_totals)) kept.push_back(node);
  }
  std::ranges::stable_sort(kept, std::greater{}, [&](NodeIndex node) { return towards_totals[node]; });
  nodes = std::move(kept);
}

std::uint32_t DeviceChoice::nodes_needed(std::span<const NodeIndex> nodes) const {
  std::uint32_t most = 1;
  for (const auto& ask : asks_) {
    std::uint32_t count = 0;
    for (std::uint64_t found = 0; found < ask.per_job && count < nodes.size(); ++count) {
      found += ask.per_node > 0 ? ask.per_node : vacant(nodes[count], ask).size();
    }
    most = std::max(most, count);
  }
  return most;
}

Result<std::vector<ReservedDevices>> DeviceChoice::take(std::span<const NodeIndex> nodes) const {
  std::vector<ReservedDevices> taken;
  taken.reserve(nodes.size());
  for (const auto node : nodes) taken.push_back({config_.nodes[node].name});
  for (const auto& ask : asks_) {
    const std::uint64_t on_each = ask.per_node * nodes.size();
    if (ask.per_node > 0 && ask.per_job > 0 && ask.per_job != on_each) {
      return fail(ErrorCode::InvalidGres, "TRES must be TRESPerNode times the nodes");
    }
    std::vector<std::vector<Gres>> offers;
    offers.reserve(nodes.size());
    for (const auto node : nodes) {
      if (offers.emplace_back(vacant(node, ask)).size() < ask.per_node) return fail(ErrorCode::NodesBusy);
    }
    auto missing = std::max(ask.per_job, on_each);
    for (std::size_t round = 0; missing > 0; ++round) {
      const auto before = missing;
      for (std::size_t place = 0; place < nodes.size() && missing > 0; ++place) {
        if (round >= offers[place].size()) continue;
        taken[place].gres.push_back(std::move(offers[place][round]));
        --missing;
      }
      if (missing == before) return fail(ErrorCode::NodesBusy);
    }
  }
  return taken;
}

}  // namespace sluice::core
