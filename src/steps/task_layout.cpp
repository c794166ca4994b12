#include "steps/task_layout.h"

#include <algorithm>
#include <numeric>

#include "base/ids.h"

namespace sluice::steps {
namespace {

// Goes round the nodes, offering each a turn, until a whole round has been declined. Linear in the turns taken.
template <class Turn>
void deal(std::size_t nodes, Turn takes) {
  std::vector<std::size_t> open(nodes);
  std::iota(open.begin(), open.end(), 0);
  while (!open.empty()) {
    std::size_t kept = 0;
    for (const auto node : open) {
      if (takes(node)) open[kept++] = node;
    }
    open.resize(kept);
  }
}

}  // namespace

std::vector<std::uint32_t> count_tasks(std::span<const TaskRoom> rooms, std::uint32_t tasks,
                                       const Distribution& distribution) {
  const bool plane = distribution.nodes == NodeSpread::Plane;
  const bool pack = distribution.pack.value_or(false) && distribution.nodes <= NodeSpread::Block;
  const std::uint32_t per_turn = plane ? distribution.plane_size : 1;
  std::vector<std::uint32_t> counts(rooms.size(), 1);
  auto left = tasks - static_cast<std::uint32_t>(rooms.size());
  const auto fill = [&](std::uint32_t TaskRoom::* limit, std::uint32_t turn) {
    deal(rooms.size(), [&](std::size_t node) {
      const auto room = rooms[node].*limit - std::min(rooms[node].*limit, counts[node]);
      // The task that each node began with counts towards its first plane.
      const auto more = std::min({left, room, turn - counts[node] % turn});
      counts[node] += more;
      left -= more;
      return more != 0;
    });
  };
  fill(&TaskRoom::comfortable, pack ? kUnlimited : per_turn);
  fill(&TaskRoom::most, per_turn);
  return counts;
}

std::vector<IndexSet> rank_tasks(std::span<const std::uint32_t> counts, const Distribution& distribution,
                                 std::uint32_t first_rank) {
  std::uint32_t per_turn = kUnlimited;
  if (distribution.nodes == NodeSpread::Cyclic) per_turn = 1;
  if (distribution.nodes == NodeSpread::Plane) per_turn = distribution.plane_size;
  std::vector<IndexSet> ranks(counts.size());
  std::vector<std::uint32_t> left(counts.begin(), counts.end());
  auto next = first_rank;
  deal(counts.size(), [&](std::size_t node) {
    for (auto turn = std::min(per_turn, left[node]); turn != 0; --turn, --left[node]) ranks[node].push_back(next++);
    return left[node] != 0;
  });
  return ranks;
}

}  // namespace sluice::steps
