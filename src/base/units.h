#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/ids.h"

namespace sluice {

// "100", "2G", "2gb", "4096K"; a bare number is in megabytes, and kilobytes round up.
std::optional<Megabytes> parse_memory(std::string_view text);
// As Slurm prints sizes: "100M", "1G", "1500M", "62.50G".
std::string format_memory(Megabytes size);

}  // namespace sluice
