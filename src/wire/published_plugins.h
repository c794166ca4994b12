// How commands learn of a site's filters and plugins without asking a daemon: from a file beside its socket, which a
// site that has none lacks.
#pragma once

#include <optional>
#include <string>

#include "base/error.h"
#include "model/plugins.h"

namespace sluice::wire {

// sluice-supervisor --spank prolog|epilog|slurmd SOCKET
constexpr std::string_view kPluginTool = "--spank";
// Its exit status when a required plugin has failed, and the node is to blame.
constexpr int kPluginNodeFault = 2;

// Null removes the file.
Result<> publish_plugins(const std::string& socket_path, const HostPlugins* plugins);
Result<std::optional<HostPlugins>> published_plugins(const std::string& socket_path);

}  // namespace sluice::wire
