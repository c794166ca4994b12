// IPv4 and IPv6 addresses as text.
#pragma once

#include <string_view>

namespace sluice {

bool is_numeric_address(std::string_view text);
// By the text alone, which may also be the name localhost.
bool is_loopback(std::string_view text);

}  // namespace sluice
