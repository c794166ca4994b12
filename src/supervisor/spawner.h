#pragma once

#include <string>

namespace sluice::supervisor {

// Forks supervisors for the daemon on standard input, and kills what is left by one that dies. It returns once both
// the daemon and the last of them have gone.
void serve_spawns(const std::string& spool_folder);

}  // namespace sluice::supervisor
