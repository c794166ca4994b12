// --multi-prog: a program for each rank. Ranks here count from the start of their part of the step.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "wire/step_spec.h"

namespace sluice::steps {

// `file` is only for messages.
Result<std::vector<wire::RankProgram>> parse_rank_programs(std::string_view text, std::string_view file);
// Fails unless the part has a plain command, or exactly one program for each of its tasks.
Result<> check_rank_programs(const wire::PartSpec& part, std::uint32_t tasks);
// The task's command line, for a part that passed the check.
std::vector<std::string> arguments_of(const wire::PartSpec& part, std::uint32_t rank);

}  // namespace sluice::steps
