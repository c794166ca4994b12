// The filters that the controller applies for commands. An empty list matches all.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/job.h"

namespace sluice {

struct JobFilter {
  std::vector<JobRef> jobs;
  std::vector<std::string> users;  // Names or numbers.
  bool mine = false;
  std::vector<std::string> groups;  // Names or numbers.
  std::vector<std::string> names;
  std::vector<std::string> partitions;
  std::vector<std::string> accounts;
  std::vector<std::string> qos;
  std::vector<std::string> wckeys;
  std::vector<std::string> reservations;
  std::vector<std::string> licenses;
  std::vector<std::string> nodes;  // Expanded, and sorted as plain strings.
  std::vector<JobState> states;    // As shown_state() gives them.
};

// Whether the job passes all but `filter.jobs`, which callers look up by index.
bool passes(const JobFilter& filter, const JobRecord& job, UserId caller);

// sacct's question, which covers the queue and history alike.
struct HistoryQuery {
  JobFilter filter;  // Without `states`: those need the window, so sacct applies them.
  // Jobs that were submitted by `until` and had not ended before `since`.
  Instant since = 0;
  Instant until = kForever;
  bool all_attempts = false;  // --duplicates; else only the newest record of each job id.
  bool with_steps = false;
  bool all_users = false;  // Else, where the filter names no user or job, the caller's own; administrators get all.
  AttemptId after;         // Takes up a listing that was cut off.
  std::string sent_by;     // If set, it asks for the records that this other cluster has delivered.
};

}  // namespace sluice
