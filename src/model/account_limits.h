// The limits of an association or a QOS, as data. What is unset or absent does not limit.
#pragma once

#include <cstdint>
#include <optional>

#include "base/ids.h"
#include "model/tres.h"

namespace sluice {

// What a set of jobs may have together.
struct Quota {
  TresList tres;
  TresList tres_minutes;
  TresList tres_run_minutes;
  std::optional<std::uint32_t> running_jobs;
  std::optional<std::uint32_t> accruing_jobs;
  std::optional<std::uint32_t> submitted_jobs;
  std::optional<std::uint32_t> wall_minutes;
  bool operator==(const Quota&) const = default;
};

// What one job may ask for.
struct JobLimits {
  TresList tres;                              // MaxTRES
  TresList tres_per_node;                     // MaxTRESPerNode
  TresList tres_minutes;                      // MaxTRESMins
  TresList min_tres;                          // MinTRES; only a QOS has it.
  std::optional<std::uint32_t> wall_minutes;  // MaxWall
  bool operator==(const JobLimits&) const = default;
};

struct Limits {
  Quota group;  // Grp*: all jobs of the QOS, or of the association and those below it. Never inherited.
  JobLimits job;
  // A QOS's Max*PerUser. An association's MaxJobs, MaxJobsAccrue, MaxSubmitJobs and MaxTRESRunMins.
  Quota per_user;
  std::optional<std::uint32_t> min_priority_threshold;
  bool operator==(const Limits&) const = default;
};

}  // namespace sluice
