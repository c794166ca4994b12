#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/ids.h"

namespace sluice {

// Slurm's forms: M, M:S, H:M:S, D-H, D-H:M, D-H:M:S; INFINITE, UNLIMITED and -1 are kForever.
std::optional<Seconds> parse_duration(std::string_view text);
// The same, rounded up to whole minutes.
std::optional<Seconds> parse_time_limit(std::string_view text);

enum class Tense { Future, Past };
// Slurm's forms, in the local zone: now+2hours, tomorrow, 16:30, 03/04/37, 2037-03-04T05:06:07, uts1700000000.
// `tense` picks the day for a bare time of day: the next such moment, or today.
std::optional<Instant> parse_instant(std::string_view text, Instant now, Tense tense = Tense::Future);

// "5:00", "1:02:00", "1-12:00:00", "UNLIMITED": squeue and sinfo.
std::string format_duration(Seconds duration);
// "00:05:00", "1-12:00:00", "UNLIMITED": scontrol and sacct.
std::string format_duration_padded(Seconds duration);
// Local time, as SLURM_TIME_FORMAT asks. `unset` stands for 0 and kForever.
std::string format_instant(Instant instant, std::string_view unset = "Unknown");

Instant wall_clock();

}  // namespace sluice
