// A command that acts on every job that a filter selects. It works in slices, and no job starts meanwhile, so that
// none escapes it.
#pragma once

#include <functional>

#include "core/privacy.h"
#include "core/queue_cursor.h"
#include "core/state.h"
#include "model/commands.h"

namespace sluice::core {

class Sweep {
 public:
  struct Target {
    Job& job;
    const JobRef* ref;  // What named it; null if only the filter did.
    // Gives the tasks that were named a record of their own. Call it only when about to change them.
    Job& isolate(State& state) const;
  };
  using Action = std::function<Result<>(State&, const Target&)>;

  Sweep(State& state, const Actor& actor, JobFilter filter, Action action);
  // Returns whether it is done.
  bool advance(State& state);
  std::vector<JobOutcome> take_outcomes() { return std::move(outcomes_); }

  bool report_successes = false;

 private:
  struct Entry {
    JobKey key;
    const JobRef* ref;
  };
  bool visit_named(State& state);
  bool visit_queue(State& state);
  void visit(State& state, const Entry& entry);

  std::unique_ptr<const JobFilter> filter_;
  UserId caller_;
  Sight sight_;
  Action action_;
  Pause starting_;
  // Each id is looked up when its turn comes, since acting on one array can split the records of another.
  std::size_t next_ref_ = 0;
  std::vector<JobKey> named_;
  std::size_t next_ = 0;
  Sieve sieve_;
  JobKey next_key_ = JobKey::None;
  JobKey end_key_;
  std::vector<JobOutcome> outcomes_;
};

}  // namespace sluice::core
