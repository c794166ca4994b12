#pragma once

#include <optional>
#include <string_view>

#include "base/ids.h"

namespace sluice {

// JobAcctGatherFrequency and --acctg-freq: "30", or "task=30,energy=0". Only tasks are sampled, so their interval is
// returned, or `unless_given`. Nothing if the text is wrong.
std::optional<Seconds> parse_gather_interval(std::string_view text, Seconds unless_given);

}  // namespace sluice
