// A site's own code that shapes jobs: submit filters, the burst buffer's script and SPANK plugins.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/ids.h"

namespace sluice {

// A host that has the configuration's files reads `path` anew for each use. Any other gets no path, and uses `text`.
struct SiteFile {
  std::string path;
  std::string text;
};

enum class CliFilter : std::uint8_t { Lua, Syslog, UserDefaults };

// What commands and nodes need.
struct HostPlugins {
  std::string cluster_name;
  Seconds lua_timeout = 0;
  std::vector<CliFilter> cli_filters;
  SiteFile cli_filter;
  std::optional<SiteFile> plugstack;
  std::string plugin_folders;  // PluginDir
  Seconds hook_timeout = 0;    // For one call of a SPANK plugin.
};

}  // namespace sluice
