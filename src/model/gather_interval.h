#pragma once

#include <optional>
#include <string_view>

#include "base/ids.h"

namespace sluice {

// JobAcctGatherFrequency and --acctg-freq: "30", or "task=30,energy=0". The interval of `wanted` is
// returned, or `unless_given`. Nothing if the text is wrong.
std::optional<Seconds> parse_gather_interval(std::string_view text, Seconds unless_given,
                                             std::string_view wanted = "task");

}  // namespace sluice
