// A tree over the nodes that says how soon each subtree could have room. It only rules out: the Ledger confirms.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <vector>

#include "scheduler/inventory.h"

namespace sluice::scheduler {

constexpr Instant kNever = std::numeric_limits<Instant>::max();

// The rungs of a ladder of needs: a usable node; one with 1, 2, 4, ... 128 free CPUs; one with all of them free.
constexpr std::size_t kUsableRung = 0;
constexpr std::size_t kIdleRung = 9;
// The highest rung that `cpus` free CPUs imply.
std::size_t rung_for(std::uint32_t cpus);
// Further rungs stand for 1, 2, 4 and 8 free GPUs. For none it is kUsableRung.
constexpr std::size_t kRungs = kIdleRung + 5;
std::size_t gpu_rung_for(std::uint32_t gpus);

// The best of each figure among some nodes. Promises are left out.
struct Outlook {
  std::array<Instant, kRungs> reached;  // When each rung is; 0 is now.
  Megabytes free_memory = 0;            // Now.

  Outlook() { reached.fill(kNever); }
  bool operator==(const Outlook&) const = default;
};

// What a node must have now.
struct Need {
  std::size_t rung = kUsableRung;
  std::size_t gpu_rung = kUsableRung;
  Megabytes memory = 0;

  // Leaves memory out.
  Instant earliest(const Outlook& outlook) const { return std::max(outlook.reached[rung], outlook.reached[gpu_rung]); }
  bool met_by(const Outlook& outlook) const { return earliest(outlook) == 0 && outlook.free_memory >= memory; }
};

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

  void set(Position position, const Outlook& outlook);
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
  static constexpr std::uint32_t kFanOutBits = 3;

  std::vector<std::vector<Outlook>> levels_;
};

}  // namespace sluice::scheduler
