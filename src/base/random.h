#pragma once

#include <cstddef>
#include <string>

namespace sluice {

// For secrets and tokens. At most 256, which the kernel always gives whole.
std::string random_bytes(std::size_t count);

}  // namespace sluice
