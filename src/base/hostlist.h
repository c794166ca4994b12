#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace sluice {

constexpr std::size_t kMaxHostsInList = 1'000'000;

// "rack[1-2]-n[01-04],login" to names, in the order written. Counts before it allocates.
Result<std::vector<std::string>> expand_hostlist(std::string_view list);
// Keeps the order: n3,n1,n2 is "n[3,1-2]".
std::string fold_hostlist(std::span<const std::string> names);
// Natural order: n2 before n10.
bool host_name_less(std::string_view a, std::string_view b);

}  // namespace sluice
