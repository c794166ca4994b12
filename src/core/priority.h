// A job's priority. It is worked out when it is needed; only that of a job which has started is kept up in its record.
#pragma once

#include <vector>

#include "core/state.h"

namespace sluice::core {

// The highest among its partitions, or that in the one where it runs. 0 while it is held.
std::uint32_t priority_of(const State& state, const JobRecord& job);
// Whether priority_of() may differ from the record's.
bool has_live_priority(const State& state, const JobRecord& job);
std::vector<PriorityFactors> factors_of(const State& state, const JobRecord& job);
// As priority_of(), but not confined to whole numbers from 1 up.
double exact_priority(const State& state, const JobRecord& job);

scheduler::Candidate candidate_of(const State& state, const JobRecord& leader,
                                  std::vector<scheduler::Component> components);
// When the job must be queued anew, as its age factor stops growing or it may earn a promise; kForever if never.
Instant next_priority_review(const State& state, const JobRecord& job);

}  // namespace sluice::core
