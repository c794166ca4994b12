#pragma once

#include <string_view>
#include <vector>

#include "core/state.h"
#include "model/cluster.h"
#include "model/job.h"

namespace sluice::core {

// When the job stops waiting for its --switches; 0 if it has none.
Instant switch_deadline(const ClusterConfig& config, const JobRecord& job);

// The units of the topology of that name, or of the default one. `unit` and `node` narrow them unless they are empty.
// A name that is no topology's may be that of a unit or node.
Result<std::vector<TopologyUnitView>> list_topology(const State& state, std::string_view name, std::string_view unit,
                                                    std::string_view node);

}  // namespace sluice::core
