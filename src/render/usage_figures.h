// What tasks used, as sacct and sstat spell it.
#pragma once

#include <cstdint>
#include <string>

#include "model/spread.h"
#include "render/sizes.h"

namespace sluice::render {

enum class Statistic : std::uint8_t { Ave, Tot, Max, MaxNode, MaxTask, Min, MinNode, MinTask };

// All are empty if nothing was measured.
struct Figures {
  Spreads spreads;
  std::uint64_t tasks = 0;
  Units units;

  std::string one(Metric metric, Statistic statistic) const;
  std::string taken_in(Statistic statistic) const;   // TRESUsageIn*
  std::string given_out(Statistic statistic) const;  // TRESUsageOut*
};

// "950", "1.25K"
std::string format_joules(std::uint64_t joules, Units units);

}  // namespace sluice::render
