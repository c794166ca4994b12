#include "scheduler/room_index.h"

#include <algorithm>
#include <bit>

namespace sluice::scheduler {

std::size_t rung_for(std::uint32_t cpus) { return std::min<std::size_t>(std::bit_width(cpus), kIdleRung - 1); }

std::size_t gpu_rung_for(std::uint32_t gpus) {
  return gpus == 0 ? kUsableRung : std::min<std::size_t>(kIdleRung + std::bit_width(gpus), kRungs - 1);
}

RoomIndex::RoomIndex(std::uint32_t nodes) {
  levels_.emplace_back(std::max(nodes, 1U));
  while (levels_.back().size() > 1) levels_.emplace_back(((levels_.back().size() - 1) >> kFanOutBits) + 1);
}

void RoomIndex::set(Position position, const Outlook& outlook) {
  Vertex vertex{0, position};
  for (Outlook best = outlook; best != at(vertex);) {
    levels_[vertex.level][vertex.index] = best;
    if (vertex.level == root().level) return;
    vertex = {vertex.level + 1, vertex.index >> kFanOutBits};
    for_each_child(vertex, [&](Vertex child) {
      const auto& other = at(child);
      for (std::size_t rung = 0; rung < kRungs; ++rung) {
        best.reached[rung] = std::min(best.reached[rung], other.reached[rung]);
      }
      best.free_memory = std::max(best.free_memory, other.free_memory);
      return true;
    });
  }
}

}  // namespace sluice::scheduler
