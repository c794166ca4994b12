// slurmctld, slurmd, slurmdbd and slurmrestd: sluiced under the names, and with the flags, that automation knows.
#pragma once

#include <optional>

namespace sluice::daemon {

// The exit status. Unset if argv[0] is none of those names.
std::optional<int> run_under_slurm_name(int argc, char** argv);

}  // namespace sluice::daemon
