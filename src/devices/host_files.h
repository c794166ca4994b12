// The kernel's small files in /sys, /proc and /dev.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/file.h"

namespace sluice::devices {

// Beneath SLUICE_HOST_ROOT, if the node daemon was started with that.
std::string host_path(std::string_view path);
// Trimmed. Empty if it cannot be read.
std::string read_text(const std::string& path);
std::optional<std::uint64_t> read_number(const std::string& path);
// What follows `label` on the first line of `text` that begins with it, trimmed.
std::string_view labelled(std::string_view text, std::string_view label);
// Never makes the file.
Result<> write_setting(const std::string& path, std::string_view value);
// The paths in `folder` whose names begin so, in their natural order.
std::vector<std::string> entries_of(const std::string& folder, std::string_view prefix);
// Makes it if need be. `how` is as for flock().
Result<UniqueFd> open_locked(const std::string& path, int how);

}  // namespace sluice::devices
