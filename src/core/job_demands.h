// A job's request, taken apart and made smaller, for explaining its wait.
#pragma once

#include <string>
#include <vector>

#include "model/job.h"

namespace sluice::core {

// What some options ask of each node, as a request for one node.
struct NodeDemand {
  std::string options;
  Resources resources;
};

struct NodeDemands {
  std::vector<NodeDemand> each;
  Resources together;
};

NodeDemands node_demands(const Resources& asked);

struct SmallerRequest {
  std::string change;
  JobSpec spec;
};

// A list for each thing that could be cut, the mildest cut first.
std::vector<std::vector<SmallerRequest>> smaller_requests(const JobRecord& job, bool with_time);
// "--time=01:30:00"
std::string time_option(Seconds limit);

}  // namespace sluice::core
