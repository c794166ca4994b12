// The keys of slurm.conf that Sluice acts on, for scontrol show config and /slurm.
#pragma once

#include "render/reply.h"
#include "wire/client.h"

namespace sluice::documents {

constexpr render::ApiVersion kFirstWithConfiguration = 45;

const render::Schema& configuration_reply();
Result<> write_configuration(wire::Client& client, render::Reply& reply);

}  // namespace sluice::documents
