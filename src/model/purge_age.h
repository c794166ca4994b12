#pragma once

#include <optional>
#include <string_view>

#include "base/ids.h"
#include "model/retention.h"

namespace sluice {

constexpr std::string_view kPurgeAgeForm = "a number of months, or one such as 30days or 12hours";
std::optional<PurgeAge> parse_purge_age(std::string_view text);
// Records that ended before this are old. It moves at the start of each of the age's units, in local time.
Instant cutoff_of(PurgeAge age, Instant now);

void set_rule(RetentionPolicy& policy, PurgeRule rule);
bool archives(const RetentionPolicy& policy, RecordKind kind);

}  // namespace sluice
