// The five time fields of a crontab's entry.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/error.h"
#include "base/ids.h"

namespace sluice {

class CronSchedule {
 public:
  // "*/5 8-17 * * mon-fri", or a word such as "@daily". The error names the field.
  static Result<CronSchedule> parse(std::string_view text);

  // The first such minute after `time`, in the local zone. Nothing for a date that never comes.
  std::optional<Instant> next_after(Instant time) const;

 private:
  // A bit for each value.
  std::uint64_t minutes_ = 0;
  std::uint64_t hours_ = 0;
  std::uint64_t days_ = 0;
  std::uint64_t months_ = 0;
  std::uint64_t weekdays_ = 0;
  bool either_day_ = false;  // As in cron: where both are restricted, a day need match only one.
};

}  // namespace sluice
