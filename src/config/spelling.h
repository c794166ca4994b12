#pragma once

#include <span>
#include <string>
#include <string_view>

namespace sluice::config {

// "; did you mean MaxTime?", or nothing if no candidate is close to `word`.
std::string suggest(std::string_view word, std::span<const std::string_view> candidates);

}  // namespace sluice::config
