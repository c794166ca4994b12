// Usage over time: its decay, its resets and its records.
//
// A record counts running jobs up to its own time. It is written again, in the same commit, whenever one of them stops
// or changes, so the jobs that are found running after a restart account for exactly the rest.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "accounting/directory.h"
#include "accounting/tally.h"
#include "model/priority.h"
#include "model/shares.h"

namespace sluice::accounting {

// The first moment after `time` at which usage is reset, in the local zone; 0 if it never is.
Instant next_reset(UsageReset period, Instant time);

class Meter {
 public:
  // Both must outlive it.
  Meter(const Directory& directory, const Instant& now) : directory_(directory), now_(now) {}

  void restore(std::span<const UsageRecord> records, const UsageSettings& settings);
  void configure(const UsageSettings& settings);
  void save_into(std::vector<UsageRecord>& records);

  // Tallies stay where they are for good.
  Tally& tally(TallyId id);
  const Tally* find(TallyId id) const;
  const std::map<std::uint64_t, Tally>& tallies() const { return tallies_; }
  Slot slot_of(const Tres& tres);

  double used(const Tally& tally, Slot slot) const;
  // To be called before a rate changes.
  void bring_up_to_date(Tally& tally) const;
  // What a rate of 1 between the two times comes to now.
  double worth(const Tally& tally, Instant from, Instant until) const;
  void mark_unsaved(Tally& tally);
  // The tallies above it change by as much.
  void set_used(Tally& tally, double billing_seconds);
  // Takes the association's usage along to its new place in the tree.
  void move(Tally& tally, Tally* parent);

  Instant reset_due() const { return reset_due_ != 0 ? reset_due_ : kForever; }
  // Makes the periodic reset that is due.
  void reset();

 private:
  bool is_void(const Tally& tally) const { return tally.decays && tally.period != period_; }
  double decay(const Tally& tally, Seconds age) const;
  void pass_up(const Tally& tally, double sign);
  void begin_period(Instant time);

  const Directory& directory_;
  const Instant& now_;
  UsageSettings settings_;
  std::map<std::uint64_t, Tally> tallies_;
  std::vector<Tally*> by_association_;
  std::vector<Tres> slots_;  // From kFirstTresSlot.
  std::vector<Tally*> unsaved_;
  std::uint32_t period_ = 0;
  Instant period_start_ = 0;
  Instant reset_due_ = 0;
  bool period_unsaved_ = false;
};

}  // namespace sluice::accounting
