#pragma once

#include <cstdint>

#include "base/ids.h"

namespace sluice {

// In history, the records that other clusters have sent lie from here on. A cluster never gives out such a key.
constexpr JobKey kFirstForeignKey{std::uint64_t{1} << 38};

}  // namespace sluice
