#pragma once

#include "model/node.h"
#include "wire/node_standing.h"

namespace sluice::documents {

// Enough of a node for render/node_state.h.
inline NodeView view_of(const wire::NodeStanding& node) {
  return {.config = {.cpus = node.effective_cpus,
                     .state = node.cloud ? InitialNodeState::Cloud : InitialNodeState::Unknown},
          .record = {.down = node.down,
                     .drain = node.drain,
                     .fail = node.fail,
                     .future = node.future,
                     .reboot = node.reboot_issued      ? RebootStage::Issued
                               : node.reboot_requested ? RebootStage::Requested
                                                       : RebootStage::None,
                     .power = {.stage = node.power, .wants_down = node.wants_down, .wants_up = node.wants_up}},
          .registered = node.registered,
          .responding = node.responding,
          .completing = node.completing,
          .invalid_registration = node.invalid_registration,
          .allocated_cpus = node.allocated_cpus,
          .reservation = node.reserved ? "yes" : "",
          .maintenance = node.maintenance};
}

}  // namespace sluice::documents
