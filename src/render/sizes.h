// Sizes, and lists of trackable resources (TRES).
#pragma once

#include <cstdint>
#include <string>

#include "base/ids.h"

namespace sluice::render {

struct Units {
  bool convert = true;  // Else --noconvert.
  char fixed = 0;       // sacct's --units: one of "KMGTP".
};

std::string format_megabytes(Megabytes size, Units units = {});
std::string format_bytes(std::uint64_t size, Units units = {});

// What is 0 is left out.
struct Tres {
  std::uint64_t cpus = 0;
  Megabytes memory = 0;
  std::uint64_t nodes = 0;
  std::uint64_t billing = 0;
};

// "cpu=4,mem=2G,node=2,billing=4": squeue and scontrol.
std::string format_tres(const Tres& tres, Units units = {});
// "billing=4,cpu=4,mem=2G,node=2": sacct.
std::string format_tres_by_name(const Tres& tres, Units units = {});

}  // namespace sluice::render
