// What a partition makes of a job: who may use it, its defaults and its limits.
#pragma once

#include "core/state.h"

namespace sluice::core {

struct Fit {
  scheduler::Choice choice;
  // The limit that the job breaks, if any: as a reason to wait, and as a refusal.
  Reason violation = Reason::None;
  ErrorCode refusal = ErrorCode::Other;
};

// With what the job's QOS and association allow.
Fit fit_job(const State& state, const PartitionConfig& partition, const JobRecord& job);
// Whether it names a QOS that does not exist. Its jobs then wait.
bool lacks_its_qos(const State& state, const PartitionConfig& partition);

bool is_shown_to(const PartitionConfig& partition, const Actor& actor);
// As far as RootOnly and AllowGroups go.
bool is_open_to(const PartitionConfig& partition, const Actor& actor);

enum class Admission {
  First,
  ByAdmin,  // The same, but an administrator submits it for the user.
  Again,    // It is in these partitions already, so they may be closed.
};
// For a submission or an update: checks the request, and leaves in `spec` the partitions that the user may use.
Result<> admit(State& state, const Actor& user, JobSpec& spec, Admission admission = Admission::First);

// Puts the first partition's defaults for time and memory into a pending job's record.
void apply_defaults(const State& state, JobRecord& job);

struct Choices {
  std::vector<scheduler::Choice> usable;
  Reason obstacle = Reason::None;  // If there are none.
};
Choices choices_of(State& state, const JobRecord& job);

}  // namespace sluice::core
