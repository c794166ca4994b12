// What srun does while its step waits and runs: its messages, its signals, -K and -W.
#pragma once

#include "cli/srun/allocation.h"
#include "cli/srun/options.h"
#include "cli/srun/srun_hooks.h"

namespace sluice::cli {

struct StepOutcome {
  int status = 0;  // For srun to exit with.
  ExitStatus exit;
  bool started = false;
  bool interrupted = false;
};

// The signals that run_step() handles.
SignalWatch watch_srun_signals(const SrunOptions& options);

// `own_job` is null where srun runs in another's allocation.
StepOutcome run_step(const Component<SrunOptions>& options, JobAddress address, wire::StepSpec spec,
                     const SignalWatch& signals, OwnedAllocation* own_job, const SrunHooks& hooks);

}  // namespace sluice::cli
