// Sets the frequencies of CPUs and GPUs. What each had before is first written to the spool, in a file that stays
// locked while any step holds the device. So whoever finds such a file unlocked puts the device back, even if the one
// who set it was killed.
#pragma once

#include <string>
#include <vector>

#include "base/file.h"
#include "wire/attendant.h"

namespace sluice::devices {

struct HeldFrequencies {
  std::vector<UniqueFd> locks;
  std::vector<std::string> notices;  // A frequency is a request, so failing to set one fails nothing else.
};

HeldFrequencies set_frequencies(const wire::Attend& work);
// Of all devices that nobody holds.
void restore_frequencies(const std::string& spool_folder);
// In kilohertz, or 0.
std::uint64_t present_frequency(std::uint32_t cpu);

}  // namespace sluice::devices
