// A job's request or allocation, put in the terms of the limits.
#pragma once

#include "core/policy.h"

namespace sluice::core {

// Each adds one component. The claims of all on one limit are summed.
void add_request(const State& state, const JobRecord& job, const scheduler::Choice& choice,
                 accounting::Petition& petition);
void add_placement(const State& state, const JobRecord& job, const scheduler::Placement& placement,
                   accounting::Petition& petition);
void add_claim(accounting::Petition& petition, const accounting::Claim& claim);

}  // namespace sluice::core
