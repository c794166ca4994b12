// The site's code in sbatch, salloc, srun and scrontab: filters and SPANK plugins. Where it has none, all of this does
// nothing. No other command calls it.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cli/submit/option_reader.h"

namespace sluice::wire {
struct StepSpec;
}

namespace sluice::cli {

// Loads them, runs the command, and lets them finish. Returns the exit status.
int run_with_site_plugins(Takers command, const std::function<int()>& run);
template <Takers Command, int (*Main)(int, char**)>
int with_site_plugins(int argc, char** argv) {
  return run_with_site_plugins(Command, [=] { return Main(argc, argv); });
}

// The options that plugins have added.
std::span<const JobOption> plugin_options();
// After the last component's options have been settled.
OrExit<> finish_plugin_options();
// For JobSpec::spank_environment.
std::vector<std::string> control_environment();
// srun has its job. `command` is the user's own.
OrExit<> prepare_launch(JobId job, std::span<const std::string> command, wire::StepSpec& step);
void note_submitted(JobId job, std::optional<StepId> step = std::nullopt);

}  // namespace sluice::cli
