// SPANK's slurmd and job_script contexts. Plugins run in processes of the supervisor's program, never in the daemon.
#pragma once

#include <memory>
#include <optional>

#include "model/plugins.h"
#include "node/node_daemon.h"
#include "node/stage.h"

namespace sluice::node {

std::unique_ptr<Stage> make_plugin_stage(Services& services);
std::optional<HostPlugins> plugins_of_host(const Options& options, const wire::Welcome& welcome);

}  // namespace sluice::node
