#pragma once

#include <cstddef>
#include <cstdint>

namespace sluice {

// docs/limits.md states these to users.
constexpr std::size_t kMaxScriptBytes = 4 << 20;
constexpr std::size_t kMaxEnvironmentBytes = 4 << 20;
constexpr std::size_t kMaxArgumentBytes = 1 << 20;  // The script's arguments together; also the submit line.
constexpr std::size_t kMaxTextBytes = 4096;         // A name, comment or path.
constexpr std::size_t kMaxListBytes = 1 << 20;      // A host list, array or dependency expression.
constexpr std::size_t kMaxComponents = 128;
constexpr std::uint32_t kMaxArrayIndex = 10'000'000;

}  // namespace sluice
