// Holds jobs to the limits of their associations and QOS: at submission, while they wait, as they start and as they
// run. The scheduler has only jobs that the limits would let start.
#pragma once

#include <span>

#include "core/policy.h"

namespace sluice::core {

// For the components of a new job, or for what an update would make of `before`.
Result<> check_limits(State& state, std::span<const JobRecord> drafts, const JobRecord* before = nullptr);

// Makes a request that is open to several sizes keep to those that the limits allow.
void narrow_to_limits(const State& state, const accounting::JobTerms& terms, const JobSpec& spec,
                      scheduler::Choice& choice);
// Parks the job on what blocks any of its choices, and takes those from the candidate. Returns whether it may still
// run.
bool pass_limits(State& state, std::span<Job* const> components, scheduler::Candidate& candidate);
// When a waiting job should be reviewed for the limits' sake; kForever if only on an event.
Instant next_limit_review(const State& state, const JobRecord& leader);
// Returns false, and sees to it that the job waits, if what the scheduler found for it would break a limit.
bool allow_start(State& state, const scheduler::Start& start);

// JobRecord::accrual_granted, for a job that would otherwise age from `since`, or not at all if that is 0.
std::optional<Instant> grant_accrual(State& state, const JobRecord& job, Instant since);
// When a running job should be looked at for the minutes that its group has left. If that is now, they are used up.
Instant next_budget_review(const State& state, const JobRecord& job);

// One step of parking and unparking. Each returns whether there was one.
bool follow_limits(State& state);
bool offer_spare_job(State& state);

}  // namespace sluice::core
