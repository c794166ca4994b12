// Questions that cover the queue and the store's history alike.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "controller/engine.h"
#include "core/privacy.h"
#include "core/queue_cursor.h"
#include "model/history.h"
#include "store/store.h"

namespace sluice::controller {

// The queue merged with history, so that a job that moves from one to the other meanwhile comes once. Attempts come by
// key and number, a bounded slice at a time, and a slice may be empty.
class HistoryScan {
 public:
  using Ready = std::function<void(const std::shared_ptr<HistoryScan>&)>;
  // Gathers the queue's part on the loop. Once `ready` has been called, the scan is for the reader's thread.
  static void start(Engine& engine, core::Actor actor, HistoryQuery query, const Ready& ready);
  HistoryScan(core::State& state, core::Actor actor, HistoryQuery query);

  // Appends a slice, with nothing cut out of its records. Returns whether there may be more.
  Result<bool> next_records(store::HistoryReader& reader, std::vector<JobPtr>& jobs);
  // A slice as the caller may see it.
  Result<HistoryPage> next_page(store::HistoryReader& reader);

 private:
  // One or both: the record, and the store's bytes of that very record.
  struct Found {
    JobPtr job;
    const store::StoredAttempt* stored = nullptr;
  };
  struct StepsLeft {
    AttemptId attempt;
    StepId first = 0;
    bool hides_secrets = false;
  };
  // Returns whether there is room for another.
  using Take = std::function<Result<bool>(Found)>;

  static void gather(Engine& engine, const std::shared_ptr<HistoryScan>& scan, const Ready& ready);
  store::HistorySearch plan_search() const;
  Result<bool> advance(store::HistoryReader& reader, const Take& take);
  Result<> take_live(AttemptId up_to, const Take& take);
  Result<> take_stored(const store::StoredAttempt& stored, const Take& take);
  Result<> offer(Found found, const Take& take);
  JobPtr named_part(const JobPtr& job) const;
  bool matches(const JobRecord& job) const;
  bool hides_secrets_of(UserId owner) const;
  Result<> add_row(store::HistoryReader& reader, Found found, HistoryPage& page);
  Result<> add_steps(store::HistoryReader& reader, HistoryRow& row);

  core::Actor actor_;
  HistoryQuery query_;
  core::Sight sight_;
  bool tests_records_;  // Else the store's columns decide.
  std::map<JobId, std::vector<JobRef>> refs_;
  core::QueueCursor cursor_;
  std::vector<std::string> names_;  // Taken out of the filter, since history knows no case.
  std::deque<JobHandle> live_;
  JobKey end_key_ = cursor_.end_key();  // Of the queue, or of the records that another cluster has sent.
  JobKey last_live_ = JobKey::None;
  std::unique_ptr<store::HistoryCursor> past_;
  bool past_read_ = false;
  std::optional<StepsLeft> steps_left_;
  std::size_t room_ = 0;  // The attempts that this slice may still look at.
};

// The last attempts of the jobs that `scan` finds. For a query by ids, since it reads them all at once.
Result<std::vector<JobPtr>> newest_records(HistoryScan& scan, store::HistoryReader& reader);

}  // namespace sluice::controller
