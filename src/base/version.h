#pragma once

#include <string_view>

namespace sluice {

constexpr std::string_view kVersion = "0.1.0";
// The Slurm release whose commands these are. Clients parse it.
constexpr std::string_view kSlurmLevel = "26.05.3";

}  // namespace sluice
