// Questions that cover the queue and the store's history alike.
#pragma once

#include <deque>
#include <vector>

#include "core/state.h"
#include "store/store.h"
#include "wire/requests.h"

namespace sluice::controller {

// A snapshot of the queue, merged with history as it stood then. Make it on the loop; read it on the reader's thread,
// once what it saw is durable.
class HistoryScan {
 public:
  HistoryScan(core::State& state, core::Actor actor, HistoryQuery query);

  // The next attempt that matches, by key and number; null at the end.
  Result<JobPtr> next(store::HistoryReader& reader);
  Result<wire::JobPage> next_page(store::HistoryReader& reader);

 private:
  Result<JobPtr> next_attempt(store::HistoryReader& reader);
  Result<const JobRecord*> peek(store::HistoryReader& reader);
  Result<> add_steps(store::HistoryReader& reader, const JobRecord& job, std::vector<StepRecord>& steps) const;

  core::Actor actor_;
  HistoryQuery query_;
  std::vector<JobPtr> live_;
  std::size_t next_live_ = 0;
  JobKey first_unseen_key_;
  std::deque<JobPtr> past_;
  AttemptId read_up_to_;
  bool read_all_ = false;
};

// The last attempts of the jobs that `scan` finds. Where an id has wrapped, only those of its newest job.
Result<std::vector<JobPtr>> newest_records(HistoryScan& scan, store::HistoryReader& reader);

}  // namespace sluice::controller
