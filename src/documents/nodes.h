// Nodes, for scontrol show node and /slurm.
#pragma once

#include <string>
#include <vector>

#include "documents/listing.h"
#include "render/node_state.h"
#include "wire/client.h"

namespace sluice::documents {

// An empty list matches all.
struct NodesQuery {
  std::string names;  // A host list.
  std::vector<std::string> partitions;
  std::vector<std::string> features;
  render::NodeStateFilter states;
  bool with_hidden = false;  // Of partitions.
  bool with_future = false;
  bool must_find = false;  // Finding nothing is InvalidNodeName.
  Window window;
};

const render::Schema& nodes_reply();
Result<> write_nodes(wire::Client& client, const NodesQuery& query, render::Reply& reply);

constexpr render::Names kNodeStates{
    "UNKNOWN,DOWN,IDLE,ALLOCATED,MIXED,FUTURE,RESERVED,CLOUD,DRAIN,COMPLETING,NOT_RESPONDING,POWERED_DOWN,FAIL,"
    "POWERING_UP,MAINTENANCE,REBOOT_REQUESTED,POWERING_DOWN,"
    "DYNAMIC_FUTURE,REBOOT_ISSUED,INVALID_REG,POWER_DOWN,POWER_UP,DYNAMIC_NORM"};
std::vector<std::string_view> state_names(const NodeView& node);

}  // namespace sluice::documents
