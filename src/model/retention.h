// How long old records are kept, and which are archived before they go: Purge*After and Archive* in slurmdbd.conf.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace sluice {

enum class RecordKind : std::uint8_t { Job, Step, Event, Reservation, Transaction, Usage };

struct PurgeAge {
  enum class Unit : std::uint8_t { Months, Days, Hours };
  std::uint32_t count = 0;
  Unit unit = Unit::Months;
};

struct PurgeRule {
  RecordKind kind = RecordKind::Job;
  PurgeAge age;
};

struct RetentionPolicy {
  std::vector<PurgeRule> rules;  // A kind that has none is kept for good.
  std::vector<RecordKind> archived;
  std::string folder;  // Empty: "archive", beside the store.
};

}  // namespace sluice
