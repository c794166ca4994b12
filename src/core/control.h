// scontrol hold, release, requeue, suspend, resume, top and notify.
#pragma once

#include "core/sweep.h"
#include "core/verdicts.h"

namespace sluice::core {

// `verdicts` may refuse a hold or a release.
Sweep control_jobs(State& state, const Actor& actor, const ControlJobs& request,
                   std::shared_ptr<const Verdicts> verdicts = nullptr);

void set_hold(State& state, Job& job, Hold hold);

}  // namespace sluice::core
