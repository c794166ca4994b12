// Sizes, and lists of trackable resources (TRES).
#pragma once

#include <cstdint>
#include <string>

#include "base/ids.h"
#include "model/tres.h"

namespace sluice::render {

struct Units {
  bool convert = true;  // Else --noconvert.
  char fixed = 0;       // sacct's --units: one of "KMGTP".
};

std::string format_megabytes(Megabytes size, Units units = {});
std::string format_bytes(std::uint64_t size, Units units = {});
// "1.50", without floating point. The divisor is not 0.
std::string format_quotient(std::uint64_t dividend, std::uint64_t divisor);

// "cpu=4,mem=2G,node=2,billing=4": squeue and scontrol.
std::string format_tres(const TresList& tres, Units units = {});
// "billing=4,cpu=4,mem=2G,node=2": sacct.
std::string format_tres_by_name(const TresList& tres, Units units = {});

}  // namespace sluice::render
