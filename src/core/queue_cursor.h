#pragma once

#include <map>
#include <optional>
#include <vector>

#include "core/state.h"
#include "model/queries.h"

namespace sluice::core {

// Rules jobs out by their summaries, without unpacking them. What it lets through may still not pass the filter.
class Sieve {
 public:
  Sieve(const JobFilter& filter, UserId caller);
  bool may_pass(const JobSummary& job) const;

 private:
  std::uint32_t states_ = 0;
  std::optional<UserId> owner_;
  std::vector<UserId> uids_;
  std::vector<std::uint32_t> user_hashes_;
  std::vector<std::uint32_t> name_hashes_;
};

// Walks the queue in slices while it changes. Each job and array index that was there at the start comes once, unless
// it has left the queue meanwhile.
class QueueCursor {
 public:
  QueueCursor(State& state, const JobFilter& filter, UserId caller);

  // Before the first slice: leaves out this key and lower ones.
  void start_after(JobKey key);
  // Adds up to `limit` jobs that may pass the filter, by key. Returns whether there are more.
  bool next_slice(State& state, std::size_t limit, std::vector<JobHandle>& jobs);
  // No record that it gives has this key or a higher one.
  JobKey end_key() const { return end_; }

 private:
  Sieve sieve_;
  bool by_id_;
  // The jobs that were named, or found by name; otherwise the groups of array tasks, as they were before any later
  // split.
  std::map<JobKey, JobHandle> fixed_;
  JobKey next_ = JobKey::None;
  JobKey end_;
};

// The records that `refs` name, by key. A group of array tasks is cut down to those that are named.
std::vector<JobPtr> named_records(State& state, const std::vector<JobRef>& refs);
// The record, cut down likewise; null if there are `refs`, and they name none of it.
JobPtr named_part(const JobPtr& job, const std::vector<JobRef>& refs);

}  // namespace sluice::core
