// What the controller stores for mail, triggers and crontabs.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/trigger.h"

namespace sluice::wire {

// Of an array that sends one mail for all of its tasks.
struct ArraySummary {
  bool has_begun = false;
  bool was_requeued = false;
  std::optional<JobState> state;  // Of the first task to finish.
  bool is_mixed = false;
  bool has_failure = false;
  std::uint32_t least_code = 0;
  std::uint32_t highest_code = 0;
  std::uint32_t highest_signal = 0;
  bool operator==(const ArraySummary&) const = default;
};

struct TriggerCounters {
  std::uint32_t last_id = 0;
  bool backup_leads = false;
};

struct CronLines {
  JobKey job = JobKey::None;
  std::uint32_t first = 0;
  std::uint32_t last = 0;
};

struct Crontab {
  std::string text;
  std::vector<CronLines> entries;  // Those whose jobs recur.
};

}  // namespace sluice::wire
