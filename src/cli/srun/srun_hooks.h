// The programs that srun runs on its own host around a step: the user's, or else SrunProlog and SrunEpilog.
#pragma once

#include <string>

#include "cli/srun/allocation.h"
#include "cli/srun/options.h"

namespace sluice::cli {

struct SrunHooks {
  const SrunCommand& command;
  const OwnedAllocation* own_job;

  // `timeout` is kForever for the user's own. A failed prolog is the end of the step, and a failed epilog is reported.
  Result<> run_prolog(const std::string& program, Seconds timeout) const;
  void run_epilog(const std::string& program, Seconds timeout) const;
};

}  // namespace sluice::cli
