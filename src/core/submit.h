#pragma once

#include "core/dependencies.h"
#include "core/state.h"
#include "model/commands.h"

namespace sluice::core {

struct FederatedCopy;

struct Submission {
  std::vector<JobSpec> components;
  Blob script;  // Both empty for an allocation.
  Blob environment;
  bool test_only = false;
  bool immediate = false;
  const FederatedCopy* copy = nullptr;  // Set if it is a sibling's job.
  bool vetted = false;                  // check_privileges() has passed it, before the site's filters changed it.
  std::vector<std::int32_t> site_factors;
  bool recurs = false;  // It is an entry of a crontab.
};

struct Accepted {
  JobId id = 0;
  // Only for test_only.
  Instant expected_start = 0;
  Allocation expected_allocation;
};

// Whether it asks for no more than its user may.
Result<> check_privileges(const JobSpec& spec, const Actor& user, bool by_admin);
// Whether submit() would take it, privileges and limits on the number of jobs aside.
Result<> check_job(State& state, const Actor& user, bool by_admin, const JobSpec& spec);
// `user` will own the job; `by_admin` is whether an administrator submits it, perhaps in that user's name.
Result<Accepted> submit(State& state, const Actor& user, bool by_admin, Submission submission,
                        const Recalled& recalled);

}  // namespace sluice::core
