// Which GPUs and other devices a reservation gets.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "model/gres_request.h"
#include "model/reservation.h"

namespace sluice::core {

bool wants_devices(const Reservation& reservation);
// Whether `held` is the device, or a share of it.
bool is_part_of(const Gres& held, const Gres& device);

class DeviceChoice {
 public:
  // Tells whether nobody else has a device of a node in the reservation's time.
  using IsVacant = std::function<bool(NodeIndex, const Gres&)>;

  static Result<DeviceChoice> make(const ClusterConfig& config, const Reservation& reservation, IsVacant is_vacant);

  // Keeps the nodes that could take part, with those that give most first.
  void arrange(std::vector<NodeIndex>& nodes) const;
  // How many of the first nodes it takes to have enough.
  std::uint32_t nodes_needed(std::span<const NodeIndex> nodes) const;
  // A total is spread evenly.
  Result<std::vector<ReservedDevices>> take(std::span<const NodeIndex> nodes) const;

 private:
  DeviceChoice(const ClusterConfig& config, std::vector<GresAsk> asks, IsVacant is_vacant);

  std::vector<Gres> vacant(NodeIndex node, const GresAsk& ask) const;

  const ClusterConfig& config_;
  std::vector<GresAsk> asks_;
  IsVacant is_vacant_;
};

}  // namespace sluice::core
