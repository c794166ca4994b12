// The keys of slurm.conf that name a site's own code, and the files that they lead to.
#pragma once

#include <string_view>

#include "config/key.h"
#include "model/plugin_settings.h"

namespace sluice::config {

// In the order of SubmitFilter and of CliFilter.
constexpr Syntax kSubmitFilters = flags(
    "job_submit/lua job_submit/all_partitions job_submit/require_timelimit job_submit/logging neutral: job_submit/none "
    "unenforced: job_submit/defaults job_submit/partition job_submit/pbs job_submit/throttle");
constexpr Syntax kCliFilters =
    flags("cli_filter/lua cli_filter/syslog cli_filter/user_defaults neutral: cli_filter/none");
constexpr Syntax kBufferTypes = choice("burst_buffer/lua neutral: burst_buffer/none unenforced: burst_buffer/datawarp");

using PluginStore = void(ClusterConfig&, const Value&);
PluginStore store_submit_filters, store_cli_filters, store_cli_filter_parameters, store_buffer_type, store_lua_timeout,
    store_plugin_folders, store_plugstack_path, store_staged_array_tasks, store_broadcast_parameters,
    store_broadcast_exclusions;

Keys<BufferSettings> buffer_keys();

// Completes config.plugins, or makes it null if the site has none.
void read_plugin_files(std::string_view folder, ClusterConfig& config, Reader& reader, Report& report);

}  // namespace sluice::config
