// --json, for the commands that have it.
#pragma once

#include <span>

#include "cli/client.h"
#include "cli/query/arguments.h"
#include "render/json_reply.h"

namespace sluice::cli {

constexpr OptionSyntax kJobsJsonOption{"json", 0, "[PARSER]", "", "print jobs as JSON, in the form v0.0.45 or v0.0.44"};

// What a reply says of who asked, and how.
Result<render::JsonOrigin> json_origin(Client& client, const Arguments& arguments);
// A whole reply, printed a job at a time.
Result<> print_jobs_json(Client& client, std::span<const JobView> jobs, const render::JsonOrigin& origin);

}  // namespace sluice::cli
