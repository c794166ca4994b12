// Requests that change history.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/amendment.h"
#include "model/queries.h"
#include "model/retention.h"

namespace sluice::wire {

// Answer: AmendedJobs.
struct AmendJobs {
  JobFilter filter;
  Instant started_from = 0;
  Instant ended_before = kForever;
  Amendment amendment;
  bool dry_run = false;
};
struct AmendedJob {
  JobId id = 0;
  Instant submit_time = 0;
};
struct AmendedJobs {
  std::vector<AmendedJob> jobs;
};

// The answer to both is ArchiveReport. Paths are on the controller's host.
struct DumpArchive {
  RetentionPolicy policy;  // What it leaves open is as in slurmdbd.conf.
};
struct LoadArchive {
  std::string path;
};
struct ArchiveReport {
  std::uint64_t records = 0;  // Purged, or added.
  std::uint64_t already_there = 0;
  std::vector<std::string> files;  // Written.
};

}  // namespace sluice::wire
