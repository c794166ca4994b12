// Questions that cover the queue and the store's history alike.
#pragma once

#include <deque>
#include <vector>

#include "controller/engine.h"
#include "core/queue_cursor.h"
#include "store/store.h"
#include "wire/requests.h"

namespace sluice::controller {

// The queue merged with history, so that a job that moves from one to the other meanwhile comes once.
class HistoryScan {
 public:
  using Ready = std::function<void(const std::shared_ptr<HistoryScan>&)>;
  // Gathers the queue's part on the loop. Once `ready` has been called, the scan is for the reader's thread.
  static void start(Engine& engine, core::Actor actor, HistoryQuery query, const Ready& ready);
  HistoryScan(core::State& state, core::Actor actor, HistoryQuery query);

  // The next attempt that matches, by key and number; null at the end.
  Result<JobPtr> next(store::HistoryReader& reader);
  Result<wire::JobPage> next_page(store::HistoryReader& reader);

 private:
  static void gather(Engine& engine, const std::shared_ptr<HistoryScan>& scan, const Ready& ready);
  Result<JobPtr> next_attempt(store::HistoryReader& reader);
  Result<const JobRecord*> peek(store::HistoryReader& reader);
  Result<> add_steps(store::HistoryReader& reader, const JobRecord& job, std::vector<StepRecord>& steps) const;

  core::Actor actor_;
  HistoryQuery query_;
  core::QueueCursor cursor_;
  std::deque<JobHandle> live_;
  std::deque<JobPtr> past_;
  AttemptId read_up_to_;
  bool read_all_ = false;
};

// The last attempts of the jobs that `scan` finds. Where an id has wrapped, only those of its newest job.
Result<std::vector<JobPtr>> newest_records(HistoryScan& scan, store::HistoryReader& reader);

}  // namespace sluice::controller
