// Where a job of a federation stands. Each is empty for any other job.
#pragma once

#include <string>

#include "model/job.h"

namespace sluice::render {

std::string origin_name(const JobRecord& job, bool as_number = false);
std::string viable_siblings(const JobRecord& job, bool as_numbers = false);
// Those that have it now.
std::string active_siblings(const JobRecord& job, bool as_numbers = false);

}  // namespace sluice::render
