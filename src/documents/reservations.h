// Reservations, for scontrol, sinfo --reservation and /slurm.
#pragma once

#include "render/reply.h"
#include "wire/client.h"

namespace sluice::documents {

const render::Schema& reservations_reply();
// All, if `name` is empty.
Result<> write_reservations(wire::Client& client, std::string_view name, render::Reply& reply);

}  // namespace sluice::documents
