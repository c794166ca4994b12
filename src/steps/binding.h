// Which CPUs and which memory each task of a place gets.
#pragma once

#include <span>
#include <string_view>

#include "steps/task_setup.h"

namespace sluice::steps {

// Fills in the tasks' os_cpus, memory and report, and adds their SLURM_CPU_BIND_* and SLURM_MEM_BIND_* variables.
// `site_default` is TaskPluginParam.
Result<> bind_tasks(std::span<TaskSetup> tasks, const wire::PartSpec& part, const wire::StepPlace& place,
                    std::string_view site_default, const CpuMap& cpus);

}  // namespace sluice::steps
