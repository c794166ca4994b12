// Slurm's form of an id that is never reused: "s" and 13 digits of Crockford's base 32, which sort as the jobs do.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/job.h"

namespace sluice {

// Each attempt has its own.
std::string sluid_of(const JobRecord& job);
// That of its first attempt.
std::string original_sluid_of(const JobRecord& job);

std::optional<AttemptId> parse_sluid(std::string_view text);

}  // namespace sluice
