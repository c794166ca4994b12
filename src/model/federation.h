// A job of a federation. The cluster that took it, its origin, offers copies to its siblings, and lets one run it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/job.h"

namespace sluice {

// A job's id has its origin's index above these.
constexpr unsigned kLocalIdBits = 26;
constexpr std::uint32_t kMaxFederationIndex = 63;
inline std::uint32_t origin_index(JobId id) { return id >> kLocalIdBits; }

struct Sibling {
  std::string name;
  std::uint32_t index = 0;
  bool active = true;  // It has not refused the job, nor been told to drop it.
  bool operator==(const Sibling&) const = default;
};

struct FederationPart {
  std::string origin;
  JobKey origin_key = JobKey::None;  // Tells it from an earlier job with the same id.
  bool is_copy = false;
  std::uint32_t attempt = 0;  // The one that all below is about.
  std::uint64_t offer = 0;    // A hash of what the siblings are offered; 0 while that is nothing.
  std::vector<Sibling> viable;
  std::string default_partition;  // The one that the origin filled in. Each sibling has its own.

  // Only at the origin. While another cluster has the claim, no other may start this attempt.
  std::string holder;
  std::uint64_t claim = 0;
  Instant started_there = 0;
  bool ended_there = false;

  // Only in a copy.
  bool settled = false;  // The origin knows how it ended.

  bool operator==(const FederationPart&) const = default;
};

inline const FederationPart* federation_of(const JobRecord& job) {
  return job.federation ? job.federation->get() : nullptr;
}
// The origin's record of a job that a sibling has started.
inline bool runs_elsewhere(const JobRecord& job) { return job.federation && (*job.federation)->started_there != 0; }
// A copy that has had its turn to run. Any other only stands for the origin's record.
inline bool is_taken_copy(const JobRecord& job) {
  const auto* part = federation_of(job);
  return part != nullptr && part->is_copy && (job.start_time != 0 || job.attempt != part->attempt);
}
inline bool is_idle_copy(const JobRecord& job) {
  return job.federation && (*job.federation)->is_copy && job.start_time == 0;
}

}  // namespace sluice
