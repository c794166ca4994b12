// Which of a step's nodes runs which task.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/index_set.h"
#include "model/distribution.h"

namespace sluice::steps {

struct TaskRoom {
  std::uint32_t comfortable = 0;  // Filled on every node before any is overcommitted.
  std::uint32_t most = 0;
};

// How many of `tasks` each node gets: at least one, and at most its room. The caller has seen that this is possible.
std::vector<std::uint32_t> count_tasks(std::span<const TaskRoom> rooms, std::uint32_t tasks,
                                       const Distribution& distribution);
// The ranks on each node, from `first_rank` on.
std::vector<IndexSet> rank_tasks(std::span<const std::uint32_t> counts, const Distribution& distribution,
                                 std::uint32_t first_rank);

}  // namespace sluice::steps
