#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace sluice {

// "USR1", "sigusr1" or "10".
std::optional<int> parse_signal(std::string_view text);
// "USR1"; the number if it has no name.
std::string signal_name(int number);

}  // namespace sluice
