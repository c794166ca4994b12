// From srun's options to what it asks of the job's batch node.
#pragma once

#include "cli/srun/options.h"

namespace sluice::cli {

// Checks the options against each other, and reads the files that they name. Paths must have been resolved.
OrExit<wire::StepSpec> make_step_spec(const SrunCommand& command);
// The step of an srun that got a job of its own is all of that job.
void fit_to_own_job(wire::StepSpec& spec, std::span<const JobView> components);

// What any step says of the command that made it.
void note_caller(wire::StepSpec& spec);

}  // namespace sluice::cli
