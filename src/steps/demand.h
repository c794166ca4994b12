// srun's options, read against the job that they are for.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/cluster.h"
#include "model/distribution.h"
#include "steps/node_room.h"

namespace sluice::steps {

// Nodes are positions in the job's allocation.
struct Demand {
  Needs needs;
  Distribution distribution;
  std::uint32_t tasks = 0;
  std::uint32_t min_nodes = 0;
  std::uint32_t max_nodes = 0;
  std::vector<std::uint32_t> candidates;  // The required ones first.
  std::uint32_t required = 0;
  std::vector<std::uint32_t> node_of_task;  // Only for the arbitrary distribution.
};

// `idle` is the job's nodes without any holdings.
Result<Demand> read_demand(const wire::PartSpec& part, const JobRecord& job, std::span<const JobNode> idle,
                           const NodeSettings& settings, std::vector<std::string>& warnings);

// The step's places, with their ranks from `first_rank` on; nothing if the nodes lack the room.
std::optional<std::vector<wire::StepPlace>> place_demand(const Demand& demand, std::span<const JobNode> nodes,
                                                         std::uint32_t first_rank);

// Why a demand does not fit the job even while that is idle.
Error explain_misfit(Demand demand, std::span<const JobNode> idle);

}  // namespace sluice::steps
