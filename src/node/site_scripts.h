// The Prolog and the Epilog, as stages.
#pragma once

#include <memory>
#include <vector>

#include "model/job_environment.h"
#include "node/stage.h"

namespace sluice::node {

void add_site_scripts(std::vector<std::unique_ptr<Stage>>& stages, Services& services);

// What the Prolog is told, but for SLURM_SCRIPT_CONTEXT. Once the job is over, what the Epilog is.
Variables script_variables(const Services& services, const Job& job);

}  // namespace sluice::node
