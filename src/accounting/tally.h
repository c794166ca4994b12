// What a set of jobs holds now and has used so far. Usage is worked out in closed form from the rate at which it
// grows, so nothing has to be done while time passes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "base/ids.h"

namespace sluice::accounting {

enum class Holder : std::uint8_t { Association = 1, Qos, UserInQos, AccountInQos };

// `id` is an association's or a user's; for a QOS as a whole, 0.
struct TallyId {
  Holder holder = Holder::Association;
  std::uint32_t id = 0;
  QosId qos = 0;

  static constexpr int kHolderShift = 60;
  static constexpr int kQosShift = 32;
  // Ascends by holder, QOS and id.
  std::uint64_t key() const {
    return std::uint64_t{static_cast<std::uint8_t>(holder)} << kHolderShift | std::uint64_t{qos} << kQosShift | id;
  }
  static TallyId of(std::uint64_t key) {
    return {static_cast<Holder>(key >> kHolderShift), static_cast<std::uint32_t>(key),
            static_cast<QosId>((key & ((std::uint64_t{1} << kHolderShift) - 1)) >> kQosShift)};
  }
};

// Where a tally keeps one thing: these two, or a TRES.
using Slot = std::size_t;
constexpr Slot kBillingSlot = 0;  // With its fractions, as fair share counts it.
constexpr Slot kWallSlot = 1;
constexpr Slot kFirstTresSlot = 2;

struct Flow {
  double held = 0;
  // The rest includes usage factors.
  double rate = 0;
  double booked = 0;  // What would be left of the jobs' time limits at the origin of the books.
  double used = 0;    // In seconds, at Tally::as_of.
};

struct Tally {
  TallyId id;
  Tally* parent = nullptr;  // Of an association.
  std::int64_t running = 0;
  std::int64_t submitted = 0;
  std::int64_t accruing = 0;
  std::uint64_t ends = 0;   // How often a job has left it.
  std::vector<Flow> flows;  // By slot.
  // How many jobs each node has, by the hash of its name. Kept only while some limit counts nodes.
  std::unordered_map<std::size_t, std::uint32_t> nodes;
  Instant as_of = 0;
  Instant stored_as_of = 0;  // Of the record that it was restored from.
  Instant reset_time = 0;
  std::uint32_t period = 0;
  bool decays = true;
  bool unsaved = false;
  bool watched = false;
  bool changed = false;

  bool is_stored() const { return id.holder <= Holder::Qos; }
  Flow flow(Slot slot) const { return slot < flows.size() ? flows[slot] : Flow(); }
  Flow& grow_to(Slot slot) {
    if (slot >= flows.size()) flows.resize(slot + 1);
    return flows[slot];
  }
};

}  // namespace sluice::accounting
