#pragma once

namespace sluice::sim {

// sluice simulate. Returns the exit status.
int run_command(int argc, char** argv);

}  // namespace sluice::sim
