#pragma once

#include <vector>

#include "model/tres_ids.h"
#include "render/reply.h"
#include "wire/client.h"

namespace sluice::documents {

using TresRows = std::vector<NumberedTres>;

const render::Object<NumberedTres>& tres_schema();
const render::Object<TresRows>& tres_reply();

// All that the cluster tracks.
Result<TresRows> fetch_tres(wire::Client& client);
// With the row that Slurm lists to mark where a site's own ids begin.
TresRows with_first_site_mark(TresRows known);
constexpr std::string_view kFirstSiteMark = "dynamic_offset";

}  // namespace sluice::documents
