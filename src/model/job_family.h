#pragma once

#include <optional>

#include "model/job.h"

namespace sluice {

// The id of the array or the heterogeneous job that it is part of.
inline std::optional<JobId> family_of(const JobRecord& job) {
  if (job.array) return job.array->id;
  return job.het ? std::optional(job.het->leader) : std::nullopt;
}

}  // namespace sluice
