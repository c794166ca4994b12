// Checks, holds and cures, for `sluice health`, the dashboard and the metrics.
#pragma once

#include <string>
#include <vector>

#include "render/schema.h"
#include "wire/care.h"
#include "wire/client.h"

namespace sluice::documents {

Result<wire::HealthListing> read_health(wire::Client& client, wire::HealthQuery query);
const render::Object<wire::HealthListing>& health_reply();

// "120s", "before", "0 3 * * *"
std::vector<std::string> occasions_of(const Check& check);
// "ok", "failing", "erring", "broken" or "suspended"
std::string_view condition_of(const CheckView& view);
// Newest first.
std::vector<CheckRun> runs_of(const CheckView& view);

}  // namespace sluice::documents
