#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "base/error.h"
#include "model/device_settings.h"

namespace sluice::devices {

// A count of microjoules that never goes back: only differences mean anything. The spool keeps what makes it so across
// wrapping counters and restarts. Of GPUs it counts those with these files, or with none all.
Result<std::uint64_t> read_energy(EnergySource source, const std::string& spool_folder,
                                  std::span<const std::string> gpus);

}  // namespace sluice::devices
