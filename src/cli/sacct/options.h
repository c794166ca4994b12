// The options that sacct and sluice export share.
#pragma once

#include <span>
#include <vector>

#include "cli/client.h"
#include "cli/query/arguments.h"
#include "render/job_row.h"

namespace sluice::cli::sacct {

// Those that select jobs and spell values, with the command's `own`, by name.
std::vector<OptionSyntax> options_with(std::span<const OptionSyntax> own);
Result<render::Context> read_context(Client& client, const Arguments& arguments, bool shows_cluster);

}  // namespace sluice::cli::sacct
