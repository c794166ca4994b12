// Sluice's programs start each other.
#pragma once

#include <sys/types.h>

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/file.h"

namespace sluice {

// The path of a program in the folder of this one.
std::string sibling_program(std::string_view name);

Result<std::array<UniqueFd, 2>> open_socket_pair();
// In a session of its own, with no signal blocked or ignored. Each of `descriptors` gets its position as its number;
// -1 is /dev/null.
Result<pid_t> start_helper(std::vector<std::string> command, std::vector<std::string> variables,
                           std::span<const int> descriptors);

}  // namespace sluice
