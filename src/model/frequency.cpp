#include "model/frequency.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "model/device_settings.h"

namespace sluice {
namespace {

using Level = Frequency::Level;

constexpr std::string_view kNotAsked = "Unknown";
constexpr std::array<std::string_view, 5> kLevels{"", "Low", "Medium", "Highm1", "High"};
constexpr std::array<std::string_view, 6> kGovernors{"Conservative", "OnDemand",  "Performance",
                                                     "PowerSave",    "SchedUtil", "UserSpace"};

std::optional<Frequency> parse_frequency(std::string_view text) {
  for (std::size_t level = 1; level < kLevels.size(); ++level) {
    if (iequals(text, kLevels[level])) return Frequency{static_cast<Level>(level)};
  }
  const auto exact = parse_number<std::uint32_t>(text).value_or(0);
  return exact != 0 ? std::optional(Frequency{Level::Exact, exact}) : std::nullopt;
}

// A word and a number can be compared only on the node.
bool ascends(const Frequency& least, const Frequency& most) {
  if (least.level != Level::Exact && most.level != Level::Exact) return least.level < most.level;
  return least.level != most.level || least.exact < most.exact;
}

std::string frequency_name(const std::optional<Frequency>& frequency) {
  if (!frequency) return std::string(kNotAsked);
  if (frequency->level != Level::Exact) return std::string(kLevels.at(static_cast<std::size_t>(frequency->level)));
  const std::uint64_t kilohertz = frequency->exact;
  const auto [unit, letter] = kilohertz >= 1'000'000 ? std::pair(1'000'000U, 'G')
                              : kilohertz >= 1000    ? std::pair(1000U, 'M')
                                                     : std::pair(1U, 'K');
  if (kilohertz % unit == 0) return format("{}{}", kilohertz / unit, letter);
  const auto hundredths = (kilohertz * 100 + unit / 2) / unit;
  return format("{}.{:02}{}", hundredths / 100, hundredths % 100, letter);
}

}  // namespace

std::uint32_t Frequency::among(std::span<const std::uint32_t> possible) const {
  switch (level) {
    case Level::Low: return possible.front();
    case Level::Medium: return possible[(possible.size() - 1) / 2];
    case Level::HighM1: return possible[std::max<std::size_t>(possible.size(), 2) - 2];
    case Level::High: return possible.back();
    case Level::Exact: break;
  }
  return *std::ranges::min_element(possible, {},
                                   [&](std::uint32_t one) { return std::max(one, exact) - std::min(one, exact); });
}

std::string_view governor_name(std::string_view governor) {
  const auto* found = std::ranges::find_if(kGovernors, [&](auto name) { return iequals(name, governor); });
  return found != kGovernors.end() ? *found : kNotAsked;
}

std::optional<CpuFrequency> parse_cpu_frequency(std::string_view text) {
  if (text.empty() || governor_name(text) != kNotAsked) return CpuFrequency{.governor = to_lower(text)};
  const auto [range, governor] = split_once(text, ':');
  const auto [first, second] = split_once(range, '-');
  CpuFrequency asked{.most = parse_frequency(second.value_or(first)), .governor = to_lower(governor.value_or(""))};
  if (!asked.most || (governor && governor_name(*governor) == kNotAsked)) return std::nullopt;
  if (!second) return !governor || asked.governor == kUserSpace ? std::optional(asked) : std::nullopt;
  asked.least = parse_frequency(first);
  if (!asked.least || !ascends(*asked.least, *asked.most) || asked.governor == kUserSpace) return std::nullopt;
  return asked;
}

Result<CpuFrequency> settle_cpu_frequency(std::string_view text, const DeviceSettings& site) {
  auto asked = parse_cpu_frequency(text);
  if (!asked) return fail("Invalid --cpu-freq argument");
  if (asked->most && !asked->least) asked->governor = kUserSpace;
  if (asked->governor.empty()) {
    asked->governor = site.default_governor;
  } else if (std::ranges::count(site.governors, asked->governor) == 0) {
    return fail(format("--cpu-freq: the governor {} is not among CpuFreqGovernors", governor_name(asked->governor)));
  }
  if (asked->least && asked->governor.empty()) return fail("--cpu-freq: a range needs a governor, or CpuFreqDef");
  return std::move(*asked);
}

std::optional<GpuFrequency> parse_gpu_frequency(std::string_view text) {
  GpuFrequency asked;
  for (const auto piece : split(text)) {
    if (iequals(piece, "verbose")) {
      asked.verbose = true;
      continue;
    }
    const auto [type, value] = split_once(piece, '=');
    if (value && !iequals(type, "memory") && !iequals(type, "graphics")) return std::nullopt;
    auto& clock = iequals(type, "memory") ? asked.memory : asked.graphics;
    clock = parse_frequency(value.value_or(piece));
    if (!clock) return std::nullopt;
  }
  return asked;
}

std::string least_frequency_name(std::string_view asked) {
  return frequency_name(parse_cpu_frequency(asked).value_or(CpuFrequency{}).least);
}

std::string most_frequency_name(std::string_view asked) {
  return frequency_name(parse_cpu_frequency(asked).value_or(CpuFrequency{}).most);
}

std::string asked_governor_name(std::string_view asked) {
  return std::string(governor_name(parse_cpu_frequency(asked).value_or(CpuFrequency{}).governor));
}

}  // namespace sluice
