// Host names to numeric addresses.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "net/loop.h"

namespace sluice::net {

// Asks on a thread of its own, unless `name` is numeric already. An unknown name has no addresses.
[[nodiscard]] Handle resolve(Loop& loop, const std::string& name,
                             std::function<void(std::vector<std::string>)> on_addresses);

}  // namespace sluice::net
