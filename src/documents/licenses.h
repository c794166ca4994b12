// Each file of this folder makes one of Slurm's replies, for `--json`, `--yaml` and the REST routes alike: a function
// gives its schema, and another asks the controller and writes it.
#pragma once

#include "render/reply.h"
#include "wire/client.h"

namespace sluice::documents {

const render::Schema& licenses_reply();
// All, if `name` is empty.
Result<> write_licenses(wire::Client& client, std::string_view name, render::Reply& reply);

}  // namespace sluice::documents
