// What SPANK plugins are told of a place.
#pragma once

#include "spank/stack.h"
#include "wire/step_spec.h"
#include "wire/supervisor.h"

namespace sluice::supervisor {

spank::JobFacts facts_of_script(const wire::NodeContext& node, const JobRecord& job, const wire::Identity& user,
                                std::vector<std::string> command);
spank::JobFacts facts_of_step(const wire::NodeContext& node, const JobRecord& job, const wire::Identity& user,
                              const wire::StepLaunch& launch, std::uint32_t place);

}  // namespace sluice::supervisor
