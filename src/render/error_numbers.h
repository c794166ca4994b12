// Slurm's numbers for the errors that Sluice has too.
#pragma once

#include <optional>

#include "base/error.h"

namespace sluice::render {

// Lower ones are the system's.
constexpr int kFirstSlurmErrorNumber = 1000;

// -1, Slurm's unspecified error, for a code that has none.
int slurm_error_number(ErrorCode code);
std::optional<ErrorCode> error_code_of(int slurm_number);

}  // namespace sluice::render
