#pragma once

#include <optional>

#include "model/step.h"

namespace sluice {

// Under PrologFlags=Contain: the step that stands for all of a job's nodes. Like the batch step, it is derived.
std::optional<StepRecord> extern_step_of(const JobRecord& job);

}  // namespace sluice
