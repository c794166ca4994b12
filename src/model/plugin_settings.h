// What the controller has of a site's filters, burst buffers and plugins.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/cluster.h"
#include "model/plugins.h"

namespace sluice {

enum class SubmitFilter : std::uint8_t { Lua, AllPartitions, RequireTimeLimit, Logging };

struct BufferSettings {
  SiteFile script;
  std::string directive;  // Without its "#".
  std::vector<std::string> allowed_users;
  std::vector<std::string> denied_users;
  bool teardown_on_failure = false;
  bool is_private = false;
  Seconds stage_in_timeout = 0;
  Seconds stage_out_timeout = 0;
  Seconds validate_timeout = 0;
  Seconds other_timeout = 0;
  Seconds poll_interval = 0;
};

struct PluginSettings {
  HostPlugins hosts;
  std::string plugstack_path;
  std::vector<SubmitFilter> submit_filters;
  SiteFile job_submit;
  std::optional<BufferSettings> buffers;
  std::uint32_t staged_array_tasks = 10;  // bb_array_stage_cnt
};

inline const BufferSettings* buffer_settings(const ClusterConfig& config) {
  return config.plugins && config.plugins->buffers ? &*config.plugins->buffers : nullptr;
}

// Null if commands and nodes have nothing to load.
inline std::shared_ptr<const HostPlugins> host_plugins(const ClusterConfig& config) {
  if (!config.plugins) return {};
  const HostPlugins& hosts = config.plugins->hosts;
  if (hosts.cli_filters.empty() && !hosts.plugstack && hosts.broadcast == BroadcastDefaults{}) return {};
  return {config.plugins, &hosts};
}

}  // namespace sluice
