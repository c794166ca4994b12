// What holds of slurmdbd.conf.
#pragma once

#include "render/reply.h"
#include "wire/client.h"

namespace sluice::documents {

const render::Schema& accounting_settings_reply();
Result<> write_accounting_settings(wire::Client& client, render::Reply& reply);

}  // namespace sluice::documents
