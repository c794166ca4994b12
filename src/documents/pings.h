// Whether the controllers answer.
#pragma once

#include <string_view>

#include "render/reply.h"
#include "wire/client.h"

namespace sluice::documents {

const render::Schema& pings_reply();
// Returns whether one answered. If none does, the reply names `own_host`.
Result<bool> write_pings(wire::Client& client, std::string_view own_host, render::Reply& reply);

}  // namespace sluice::documents
