// Running steps, for squeue --steps and scontrol show step.
#pragma once

#include <functional>

#include "documents/jobs.h"

namespace sluice::documents {

using StepTest = std::function<bool(const JobRecord&, const StepRecord&)>;
Result<> write_steps(wire::Client& client, JobsQuery query, const StepTest& wanted, render::Reply& reply);

}  // namespace sluice::documents
