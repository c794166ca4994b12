// Facts about this process.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/error.h"

namespace sluice {

Result<std::string> current_folder();
std::string full_host_name();
// Without its domain.
std::string short_host_name();
// Unset if the variable is.
std::optional<std::string_view> environment_value(const char* name);

}  // namespace sluice
