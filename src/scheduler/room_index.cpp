#include "scheduler/room_index.h"

#include <algorithm>

namespace sluice::scheduler {

RoomIndex::RoomIndex(std::uint32_t nodes) {
  levels_.emplace_back(std::max(nodes, 1U));
  while (levels_.back().size() > 1) levels_.emplace_back(((levels_.back().size() - 1) >> kFanOutBits) + 1);
}

bool RoomIndex::replace(Vertex vertex, const Outlook& outlook) {
  if (outlook == at(vertex)) return false;
  levels_[vertex.level][vertex.index] = outlook;
  return true;
}

void RoomIndex::set(Position position, const Outlook& outlook) {
  if (replace({0, position}, outlook)) outdated_.push_back(position >> kFanOutBits);
}

void RoomIndex::settle() {
  std::ranges::sort(outdated_);
  for (std::uint32_t level = 1; level < levels_.size(); ++level) {
    outdated_.erase(std::ranges::unique(outdated_).begin(), outdated_.end());
    auto parents = outdated_.begin();
    for (const auto index : outdated_) {
      Outlook best;
      for_each_child({level, index}, [&](Vertex child) {
        best.include(at(child));
        return true;
      });
      if (replace({level, index}, best)) *parents++ = index >> kFanOutBits;
    }
    outdated_.erase(parents, outdated_.end());
  }
  outdated_.clear();
}

}  // namespace sluice::scheduler
