// plugstack.conf
#pragma once

#include <string>
#include <vector>

#include "base/error.h"
#include "model/plugins.h"

namespace sluice::spank {

struct PluginLine {
  bool required = false;
  std::string path;  // As written.
  std::vector<std::string> arguments;
};

// With all that it includes on this host. A file that has gone since names no plugins.
Result<std::vector<PluginLine>> read_plugstack(const SiteFile& file);
// For hosts that lack the file: its lines without comments, and in place of each relative include, what that names.
Result<std::string> portable_plugstack(const std::string& path);

}  // namespace sluice::spank
