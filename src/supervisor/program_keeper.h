#pragma once

namespace sluice::supervisor {

// Runs the site's programs for a daemon, and stays until both it and they have gone. See wire/programs.h.
void keep_programs();

}  // namespace sluice::supervisor
