// What Slurm asks its accounting daemon about itself. Here that is the controller.
#pragma once

#include "render/reply.h"
#include "wire/client.h"

namespace sluice::documents {

const render::Schema& accounting_ping_reply();
// Fails, and writes nothing, if the controller does not answer.
Result<> write_accounting_ping(wire::Client& client, render::Reply& reply);

const render::Schema& accounting_statistics_reply();
Result<> write_accounting_statistics(wire::Client& client, render::Reply& reply);

}  // namespace sluice::documents
