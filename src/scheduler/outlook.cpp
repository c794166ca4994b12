#include "scheduler/outlook.h"

#include <absl/container/inlined_vector.h>

#include <bit>
#include <functional>

#include "scheduler/ledger.h"

namespace sluice::scheduler {
namespace {

using Rungs = std::uint32_t;  // A bit for each.

template <class Visit>
void for_each_rung(Rungs rungs, Visit visit) {
  for (; rungs != 0; rungs &= rungs - 1) visit(std::countr_zero(rungs));
}

// The CPUs and GPUs of a node that some claims leave.
class Remainder {
 public:
  explicit Remainder(const NodeType& type) : type_(type), cpus_(type.whole.cpus) {}

  void take(const Portion& portion) {
    cpus_.remove(portion.cpus);
    for (std::uint32_t gpu = 0; gpu < type_.gpus && !portion.gres.empty(); ++gpu) {
      if (portion.gres[gpu] > 0) gpus_taken_.add(gpu, 1);
    }
  }

  Rungs rungs() const {
    const auto up_to = [](std::size_t rung) { return (Rungs{2} << rung) - 1; };
    const auto cpus = cpus_.count();
    const Rungs idle = cpus == type_.usable_cpus ? 1 << kIdleRung : 0;
    return up_to(rung_for(cpus)) | idle | (up_to(gpu_rung_for(type_.gpus - gpus_taken_.count())) & ~up_to(kIdleRung));
  }

 private:
  const NodeType& type_;
  CpuMask cpus_;
  CpuMask gpus_taken_;
};

// Goes back in time, from when all claims have ended, one stretch without a change after another.
void add_promises(Outlook& outlook, const NodeType& type, std::span<const Claim> running,
                  std::span<const Claim> promised, Instant now) {
  absl::InlinedVector<Instant, 16> changes{now};
  for (const auto& claim : running) changes.push_back(claim.end);
  for (const auto& claim : promised) {
    changes.insert(changes.end(), {claim.begin, claim.end});
    if (!outlook.hindmost || *outlook.hindmost < *claim.rank) outlook.hindmost = *claim.rank;
  }
  std::ranges::sort(changes, std::greater{});
  Remainder beside_running(type);
  const auto all = beside_running.rungs();
  Rungs interrupted = 0;
  std::array<Instant, kRungs> open_until{};
  for (std::size_t next = 1; next < changes.size() && changes[next] >= now; ++next) {
    const auto begin = changes[next];
    const auto end = changes[next - 1];
    if (begin == end) continue;
    for (; !running.empty() && running.front().end > begin; running = running.subspan(1)) {
      beside_running.take(running.front().portion);
    }
    auto left = beside_running;
    for (const auto& claim : promised) {
      if (claim.begin <= begin && claim.end > begin) left.take(claim.portion);
    }
    const auto closed = all & ~left.rungs();
    for_each_rung(closed & ~interrupted, [&](int rung) { outlook.settled[rung] = to_tick(end); });
    for_each_rung(closed, [&](int rung) { open_until[rung] = begin; });
    for_each_rung(interrupted & ~closed, [&](int rung) {
      outlook.gap[rung] = std::max(outlook.gap[rung], to_tick(open_until[rung] - begin));
    });
    interrupted |= closed;
  }
}

}  // namespace

std::size_t rung_for(std::uint32_t cpus) { return std::min<std::size_t>(std::bit_width(cpus), kIdleRung - 1); }

std::size_t gpu_rung_for(std::uint32_t gpus) {
  return gpus == 0 ? kUsableRung : std::min<std::size_t>(kIdleRung + std::bit_width(gpus), kRungs - 1);
}

void Outlook::include(const Outlook& other) {
  const auto merge = [](Ladder& ours, Ladder theirs, auto better) {
    for (std::size_t rung = 0; rung < kRungs; ++rung)
      ours[rung] = better(theirs[rung], ours[rung]) ? theirs[rung] : ours[rung];
  };
  merge(reached, other.reached, std::less{});
  merge(settled, other.settled, std::less{});
  merge(gap, other.gap, std::greater{});
  if (other.hindmost && (!hindmost || *hindmost < *other.hindmost)) hindmost = other.hindmost;
  free_memory = std::max(free_memory, other.free_memory);
  depths |= other.depths;
}

Outlook outlook_of(const NodeType& type, std::span<const Claim> running, std::span<const Claim> promised, Instant now) {
  Outlook outlook;
  Remainder left(type);
  auto open = left.rungs();
  for_each_rung(open, [&](int rung) { outlook.reached[rung] = 0; });
  // Going back in time from when all have ended, each job takes away the rungs that it leaves too little for.
  for (const auto& claim : running) {
    left.take(claim.portion);
    const auto lost = open & ~left.rungs();
    for_each_rung(lost, [&](int rung) { outlook.reached[rung] = to_tick(claim.end); });
    open &= ~lost;
  }
  outlook.settled = outlook.reached;
  if (!promised.empty()) add_promises(outlook, type, running, promised, now);
  return outlook;
}

}  // namespace sluice::scheduler
