// --cpu-freq and --gpu-freq.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/error.h"

namespace sluice {

struct DeviceSettings;

constexpr std::string_view kUserSpace = "userspace";

struct Frequency {
  enum class Level : std::uint8_t { Exact, Low, Medium, HighM1, High };
  Level level = Level::Exact;
  std::uint32_t exact = 0;  // A CPU's in kilohertz, a GPU's in megahertz.

  // `possible` ascends, and is not empty.
  std::uint32_t among(std::span<const std::uint32_t> possible) const;
};

// With `most` alone, that frequency is held.
struct CpuFrequency {
  std::optional<Frequency> least;
  std::optional<Frequency> most;
  std::string governor;  // In lower case.
};

struct GpuFrequency {
  std::optional<Frequency> graphics;
  std::optional<Frequency> memory;
  bool verbose = false;
};

// "2400000", "high", "Performance", "low-high:OnDemand". The empty text asks for nothing.
std::optional<CpuFrequency> parse_cpu_frequency(std::string_view text);
// The same with the site's default governor. Fails if the site does not allow it.
Result<CpuFrequency> settle_cpu_frequency(std::string_view text, const DeviceSettings& site);
// "450", "medium,memory=high,verbose"
std::optional<GpuFrequency> parse_gpu_frequency(std::string_view text);

std::string_view governor_name(std::string_view governor);
// The parts of a --cpu-freq, as sacct shows them: "Low", "2.40G", "OnDemand", or "Unknown" if it was not asked for.
std::string least_frequency_name(std::string_view asked);
std::string most_frequency_name(std::string_view asked);
std::string asked_governor_name(std::string_view asked);

}  // namespace sluice
