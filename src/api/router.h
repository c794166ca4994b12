#pragma once

#include "api/call.h"

namespace sluice::api {

// Sets the call's route and version, and the parameters of its path.
Result<> find_route(Call& call);
// Adds those of the query, and checks all against the route's. An unknown one fails a change, and else gets a warning.
Result<> read_parameters(Call& call);

// The empty text is true, as in ?with_assocs.
std::optional<bool> parse_truth(std::string_view text);

}  // namespace sluice::api
