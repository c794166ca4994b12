// The variables from which a task learns of its job, its step and its peers.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "model/job_environment.h"
#include "wire/step_spec.h"

namespace sluice::steps {

// Replaces, in each part's variables, all that describes a job or a step. `components` is by offset.
void describe_step(wire::StepLaunch& launch, std::span<const JobPtr> components, std::string_view cluster_name);
// What the tasks of one place have in common.
Variables place_variables(const wire::StepLayout& layout, std::uint32_t place);

}  // namespace sluice::steps
