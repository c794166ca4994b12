#pragma once

#include <string>

#include "base/file.h"

namespace sluice::supervisor {

// Does one piece of work after another for the daemon that connects to `listener`, which saves a fork for each. It
// returns when the daemon retires it, or once it has no work and no daemon, and has written `status_path`. SIGTERM
// kills its work, and ends it in the same way.
void supervise(UniqueFd listener, std::string status_path);

}  // namespace sluice::supervisor
