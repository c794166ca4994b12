// What `sluice-devices` does, by its first argument or its name. Each gives the exit status.
#pragma once

namespace sluice::devices {

// Serves a supervisor on standard input, as wire/attendant.h says.
int attend();
int run_slurmd(int argc, char** argv);

}  // namespace sluice::devices
