// Which of a place's devices each task sees.
#pragma once

#include <span>

#include "steps/task_setup.h"

namespace sluice::steps {

// Adds CUDA_VISIBLE_DEVICES and its like to the tasks' variables. Their CPUs are bound already. Fails if a map or mask
// names a device that the step lacks.
Result<> bind_devices(std::span<TaskSetup> tasks, const wire::PartSpec& part, const wire::StepPlace& place,
                      const CpuMap& cpus);

}  // namespace sluice::steps
