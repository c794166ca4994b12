#pragma once

#include <optional>
#include <string_view>

namespace sluice {

// A finite number such as 1.5 or 2e3. Unlike parse_number<double>, it does not make a program load libm.
std::optional<double> parse_decimal(std::string_view text);

}  // namespace sluice
