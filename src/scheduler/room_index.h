// A tree over the nodes that says how soon each subtree could have room. It only rules out: the Ledger confirms.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "scheduler/inventory.h"
#include "scheduler/outlook.h"

namespace sluice::scheduler {

class RoomIndex {
 public:
  // At level 0, a node.
  struct Vertex {
    std::uint32_t level = 0;
    std::uint32_t index = 0;

    Position first() const { return index << (level * kFanOutBits); }
    Position end() const { return (index + 1) << (level * kFanOutBits); }
  };

  explicit RoomIndex(std::uint32_t nodes);

  // The levels above are out of date until the next settle().
  void set(Position position, const Outlook& outlook);
  void settle();

  Vertex root() const { return {static_cast<std::uint32_t>(levels_.size() - 1), 0}; }
  const Outlook& at(Vertex vertex) const { return levels_[vertex.level][vertex.index]; }

  // Stops, and returns false, once `visit` returns false.
  template <class Visit>
  bool for_each_child(Vertex parent, Visit visit) const {
    const auto end = std::min<std::size_t>((parent.index + 1) << kFanOutBits, levels_[parent.level - 1].size());
    for (auto index = parent.index << kFanOutBits; index < end; ++index) {
      if (!visit(Vertex{parent.level - 1, index})) return false;
    }
    return true;
  }

  // Visits the span's nodes that may meet `need`, which `visit` may raise as it goes. Stops in the same way.
  template <class Visit>
  bool scan(const Span& span, const Need& need, Visit& visit, Vertex from) const {
    if (from.end() <= span.first || from.first() >= span.end || !need.met_by(at(from))) return true;
    if (from.level == 0) return visit(from.index);
    return for_each_child(from, [&](Vertex child) { return scan(span, need, visit, child); });
  }

 private:
  // Wider makes each change dearer, and narrower each search.
  static constexpr std::uint32_t kFanOutBits = 2;

  bool replace(Vertex vertex, const Outlook& outlook);

  std::vector<std::vector<Outlook>> levels_;
  std::vector<std::uint32_t> outdated_;  // Vertices of one level.
};

}  // namespace sluice::scheduler
