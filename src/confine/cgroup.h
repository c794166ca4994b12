// One cgroup of either version, by its folder.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace sluice::confine {

bool exists(const std::string& path);
// Says whether it is new.
Result<bool> make_group(const std::string& group);
Result<> write_setting(std::string_view group, std::string_view file, std::string_view value);
// Trimmed. Empty if it cannot be read.
std::string read_setting(std::string_view group, std::string_view file);
// Unset for "max" too.
std::optional<std::uint64_t> read_number(std::string_view group, std::string_view file);
Result<> move_process(std::string_view group, pid_t pid);

std::vector<std::string> subgroups(const std::string& group);
// Without those of its subgroups.
std::vector<pid_t> members(const std::string& group);
// Without those of its subgroups, on version 1.
void kill_members(const std::string& group);
// Says whether it or a subgroup had any.
bool kill_tree(const std::string& group);
// Removes what has no process, and says whether all has gone.
bool remove_tree(const std::string& group);

}  // namespace sluice::confine
