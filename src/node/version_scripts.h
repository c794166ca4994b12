// A node's part in an applied version.
#pragma once

#include <optional>
#include <string>

#include "wire/node_link.h"

namespace sluice::node {

// Puts the version's scripts in the spool, and points `welcome` at them. Running jobs may need earlier ones, which go
// only if the node `is_idle`. Returns what to tell the controller; nothing without a version.
std::optional<wire::VersionTaken> take_version(wire::Welcome& welcome, const std::string& spool_folder, bool is_idle);

}  // namespace sluice::node
