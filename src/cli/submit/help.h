#pragma once

#include <span>
#include <string>

#include "model/job_options.h"

namespace sluice::cli {

// What --help and --usage print for a command with these options.
std::string help_text(Takers command, std::span<const OptionSyntax* const> options);
std::string usage_text(Takers command, std::span<const OptionSyntax* const> options);

}  // namespace sluice::cli
