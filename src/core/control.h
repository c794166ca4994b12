// scontrol hold, release, requeue, suspend, resume, top and notify.
#pragma once

#include "core/sweep.h"

namespace sluice::core {

Sweep control_jobs(State& state, const Actor& actor, const ControlJobs& request);

void set_hold(State& state, Job& job, Hold hold);

}  // namespace sluice::core
