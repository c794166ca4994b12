// What a job holds, node by node and core by core.
#pragma once

#include "documents/job_schema.h"

namespace sluice::documents {

// Of a job that has started.
const render::Object<QueuedJob>& job_resources_schema();

struct HeldNode {
  std::size_t index = 0;
  const NodeShare& share;
  wire::NodeShape shape;  // Without sockets if the node has left the cluster.
};
std::vector<HeldNode> held_nodes(const JobRecord& job, const wire::JobPage& page);
const render::Object<HeldNode>& node_layout_schema();

}  // namespace sluice::documents
