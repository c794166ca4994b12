// A site's own code that shapes jobs: submit filters, the burst buffer's script and SPANK plugins.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/ids.h"

namespace sluice {

// A host that has the configuration's files reads `path` anew for each use. Any other gets no path, and uses `text`.
struct SiteFile {
  std::string path;
  std::string text;
};

enum class CliFilter : std::uint8_t { Lua, Syslog, UserDefaults };

constexpr std::string_view kSystemLibraries = "/lib,/usr/lib,/lib64,/usr/lib64";

// BcastParameters and BcastExclude.
struct BroadcastDefaults {
  std::string folder;
  bool sends_libraries = false;
  std::optional<std::string> excluded;  // Unset: kSystemLibraries.

  bool operator==(const BroadcastDefaults&) const = default;
};

// What commands and nodes need.
struct HostPlugins {
  std::string cluster_name;
  Seconds lua_timeout = 0;
  std::vector<CliFilter> cli_filters;
  SiteFile cli_filter;
  std::optional<SiteFile> plugstack;
  std::string plugin_folders;  // PluginDir
  Seconds hook_timeout = 0;    // For one call of a SPANK plugin.
  BroadcastDefaults broadcast;
};

}  // namespace sluice
