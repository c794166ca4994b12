// What runs on one node, for scontrol listpids, listjobs and liststeps.
#pragma once

#include <vector>

#include "render/reply.h"
#include "wire/step_processes.h"

namespace sluice::documents {

using Processes = std::vector<wire::JobProcess>;

Result<> write_local_processes(const Processes& processes, render::Reply& reply);
Result<> write_local_jobs(const Processes& processes, render::Reply& reply);
Result<> write_local_steps(const Processes& processes, render::Reply& reply);

}  // namespace sluice::documents
