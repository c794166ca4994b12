#pragma once

#include "mpi/layout.h"
#include "wire/step_spec.h"

namespace sluice::steps {

// The step as one MPI world, whose nodes are its places.
inline mpi::Layout mpi_layout(const wire::StepLayout& layout) {
  mpi::Layout world{.job = layout.parts.front().job, .step = layout.id};
  world.node_of_rank.resize(layout.tasks);
  for (const auto& place : layout.places) {
    place.ranks.for_each([&](std::uint32_t rank) { world.node_of_rank.at(rank) = world.node_names.size(); });
    world.node_names.push_back(place.node);
  }
  return world;
}

}  // namespace sluice::steps
