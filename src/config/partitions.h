// The PartitionName lines of slurm.conf. edit_partition() shares their keys.
#pragma once

#include <vector>

#include "config/key.h"
#include "model/cluster.h"

namespace sluice::config {

// Nodes= leaves its text in node_list, to be resolved afterwards.
Keys<PartitionConfig> partition_keys();

class Partitions {
 public:
  explicit Partitions(Report& report) : report_(report), defaults_(with_defaults(partition_keys())) {}

  void add(Statement statement);
  // The nodes and node sets must be there already.
  void finish(ClusterConfig& config);

 private:
  struct Defined {
    PartitionConfig partition;
    Place place;
    Place nodes_place;
  };

  Report& report_;
  PartitionConfig defaults_;
  std::vector<Defined> defined_;
};

}  // namespace sluice::config
