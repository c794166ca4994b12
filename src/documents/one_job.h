// Questions about one job, which may have left the queue.
#pragma once

#include <optional>
#include <string>

#include "documents/history_stream.h"
#include "wire/client.h"

namespace sluice::documents {

struct ExplainedJob {
  JobView job;
  std::string text;
  bool in_queue = false;
};

// sluice why. With `only_own`, another user's job is unknown once it has left the queue.
Result<ExplainedJob> explain_job(wire::Client& client, const JobRef& ref, bool only_own);

// With its steps, if the site records jobs. An array's id is also that of one of its tasks, and then means that one.
Result<std::optional<Attempt>> find_attempt(wire::Client& client, const JobRef& ref);

// Fails unless `ref` names one job or task, and that has a script.
Result<JobPtr> find_batch_job(wire::Client& client, const JobRef& ref);

// Whether `ref` stands for all of the several tasks of the array that `job` belongs to.
bool names_whole_array(const JobRef& ref, const JobRecord& job);

}  // namespace sluice::documents
