// How soon some nodes could have room, in a form that is cheap to combine and to test. It never errs on the late side.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>

#include "scheduler/node_type.h"
#include "scheduler/rank.h"

namespace sluice::scheduler {

constexpr Instant kNever = std::numeric_limits<Instant>::max();

// The rungs of a ladder of needs: a usable node; one with 1, 2, 4, ... 128 free CPUs; one with all of them free.
constexpr std::size_t kUsableRung = 0;
constexpr std::size_t kIdleRung = 9;
// The highest rung that `cpus` free CPUs imply.
std::size_t rung_for(std::uint32_t cpus);
// Further rungs stand for 1, 2, 4, ... 32 free GPUs. For none it is kUsableRung.
constexpr std::size_t kRungs = kIdleRung + 7;
std::size_t gpu_rung_for(std::uint32_t gpus);

// A time or a duration in 32 bits, so that a whole ladder takes a few instructions.
using Tick = std::uint32_t;
constexpr Tick kNeverTick = std::numeric_limits<Tick>::max();
constexpr Tick kForeverTick = kNeverTick - 1;
constexpr Tick to_tick(Instant time) {
  return time >= kForever ? kForeverTick : static_cast<Tick>(std::clamp<Instant>(time, 0, kForeverTick - 1));
}
constexpr Instant from_tick(Tick tick) { return tick == kNeverTick ? kNever : tick == kForeverTick ? kForever : tick; }

// How deeply a node sleeps: Scheduler::set_sleep_depth().
constexpr std::uint8_t kSleepDepths = 3;
constexpr std::uint8_t depth_bit(std::uint8_t depth, bool has_free_cpu) {
  return static_cast<std::uint8_t>(1U << (depth + (has_free_cpu ? kSleepDepths : 0)));
}

// The best of each figure among the nodes.
struct alignas(64) Outlook {
  using Ladder = std::array<Tick, kRungs>;

  Ladder reached;                // When running jobs have left each rung; 0 is now.
  Ladder settled;                // From when promises leave it too, for good.
  Ladder gap{};                  // The longest that they leave it before then.
  std::optional<Rank> hindmost;  // Of the promises.
  Megabytes free_memory = 0;     // Now.
  std::uint8_t depths = 0;       // Of depth_bit().

  // Of no node.
  Outlook() {
    reached.fill(kNeverTick);
    settled = reached;
  }
  void include(const Outlook& other);
  bool operator==(const Outlook&) const = default;
};

struct Claim;

// Of one usable node. Its running claims come with the last to end first.
Outlook outlook_of(const NodeType& type, std::span<const Claim> running, std::span<const Claim> promised, Instant now);

// What a job must find on a node.
struct Need {
  std::size_t rung = kUsableRung;
  std::size_t gpu_rung = kUsableRung;
  Megabytes memory = 0;
  Instant begin = 0;
  Tick duration = 0;
  const Rank* behind = nullptr;  // It heeds all promises ahead of this. If null, they are left out.
  std::uint8_t depths = 0;

  // Leaves memory out.
  Instant earliest(const Outlook& outlook) const {
    const bool heeds = behind != nullptr && outlook.hindmost && *outlook.hindmost < *behind;
    const auto at = [&](std::size_t step) {
      return heeds && outlook.gap[step] < duration ? outlook.settled[step] : outlook.reached[step];
    };
    return from_tick(std::max(at(rung), at(gpu_rung)));
  }
  bool met_by(const Outlook& outlook) const {
    return outlook.reached[rung] == 0 && outlook.reached[gpu_rung] == 0 && outlook.free_memory >= memory &&
           (outlook.depths & depths) == depths && earliest(outlook) <= begin;
  }
};

}  // namespace sluice::scheduler
