#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/ids.h"

namespace sluice::mpi {

using Rank = std::uint32_t;
// A position in Layout::node_names: one supervisor of the step.
using NodeId = std::uint32_t;

// One MPI world. A heterogeneous step lists the nodes and tasks of all its components, under the leader's job id.
struct Layout {
  JobId job = 0;
  StepId step = 0;
  std::vector<std::string> node_names;
  std::vector<NodeId> node_of_rank;
};

}  // namespace sluice::mpi
