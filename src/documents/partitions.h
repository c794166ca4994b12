// Partitions, for scontrol show partition, sinfo and /slurm.
#pragma once

#include "render/reply.h"
#include "wire/client.h"

namespace sluice::documents {

const render::Object<PartitionConfig>& partition_schema();

const render::Schema& partitions_reply();
// All, if `name` is empty.
Result<> write_partitions(wire::Client& client, std::string_view name, bool with_hidden, render::Reply& reply);

}  // namespace sluice::documents
