// What an import needs of a store that no controller has.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "store/database.h"
#include "store/store.h"

namespace sluice::store {

// All that `work` commits is one transaction, of any size.
Result<> change_at_once(const Location& location, const std::function<Result<>(Store&, Database&)>& work);

struct PastAttempt {
  AttemptId attempt;
  UserId uid = 0;
  Instant submit_time = 0;
  Instant end_time = 0;
};

// No job that has been purged lies beyond these.
struct Purged {
  Instant last_end = 0;
  JobId highest_id = 0;
};

Result<Purged> purged_jobs(Database& database);
Result<std::vector<PastAttempt>> attempts_with_id(Database& database, JobId id);
Result<JobId> highest_past_id(Database& database);
// None if that user has no such array in history.
Result<JobKey> first_key_of_array(Database& database, JobId id, UserId owner);
Result<std::optional<Event>> first_cluster_event(Database& database);

}  // namespace sluice::store
