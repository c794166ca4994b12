// The fields of sinfo, and how they gather nodes into lines.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/node.h"
#include "render/field.h"
#include "render/layout.h"

namespace sluice::render {

// One line of sinfo.
struct NodeGroup {
  const PartitionConfig* partition = nullptr;  // The first that has any of the nodes.
  std::size_t partition_position = 0;
  std::vector<const NodeView*> nodes;  // Ascending. Empty for a partition in which no node was selected.
  std::string_view cluster;
};

// It speaks for the group, in fields on which all of its nodes agree. A blank one if there are none.
const NodeView& first_node(const NodeGroup& group);

struct NodeRange {
  std::int64_t least = 0;
  std::int64_t most = 0;
};
NodeRange range_of(const NodeGroup& group, std::int64_t (*measure)(const NodeView&));

struct NodeSums {
  std::uint64_t allocated = 0;
  std::uint64_t idle = 0;
  std::uint64_t other = 0;

  std::uint64_t total() const { return allocated + idle + other; }
};
NodeSums node_tally(const NodeGroup& group);
NodeSums cpu_tally(const NodeGroup& group);

Catalogue node_fields();  // Over NodeGroup.
// The sort key "#P".
const FieldInfo& partition_position_key();

struct Grouping {
  bool exact = false;     // Nodes whose sizes differ do not share a line.
  bool per_node = false;  // A line for each node in each of its partitions.
};

// Nodes share a line where the layout's fields agree. Both lists hold only what is to be shown; `nodes` ascends.
std::vector<NodeGroup> group_nodes(const std::vector<PartitionConfig>& partitions, const std::vector<NodeView>& nodes,
                                   const Layout& layout, Grouping grouping, std::string_view cluster);

// For each of `nodes`, the positions of the partitions that have it.
std::vector<std::vector<std::uint32_t>> partitions_of_nodes(const std::vector<PartitionConfig>& partitions,
                                                            const std::vector<NodeView>& nodes);
std::string_view partition_state_name(PartitionState state);  // "UP"
std::string oversubscribe_text(const PartitionConfig& partition);
std::string job_defaults(const PartitionConfig& partition);  // "DefCpuPerGPU=2"
std::string format_load(std::int64_t hundredths);

}  // namespace sluice::render
