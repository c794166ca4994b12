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

std::vector<Rank> ranks_on(const Layout& layout, NodeId node);
// PMI's job id and key space, and PMIx's namespace.
std::string world_name(const Layout& layout);
// The node's name, unless an earlier place of a heterogeneous step has it: PMIx needs them all to differ.
std::vector<std::string> distinct_host_names(const Layout& layout);
// "0,1,4"
std::string rank_list(const std::vector<Rank>& ranks);
// The value of PMI_process_mapping, such as "(vector,(0,2,4))". Empty, which means unknown, if it would not fit a line.
std::string process_mapping(const Layout& layout);

}  // namespace sluice::mpi
