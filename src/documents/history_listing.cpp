#include "documents/history_listing.h"

#include <algorithm>
#include <map>

#include "base/time.h"
#include "documents/history_stream.h"
#include "documents/jobs.h"
#include "model/federation.h"
#include "render/job_fields.h"
#include "render/job_listing.h"

namespace sluice::documents {
namespace {

constexpr std::size_t kMostFolded = 4096;

// A job that gave up nodes has a record for each size. Each begins where the last ended, so that their times add up.
std::vector<Attempt> by_size(Attempt whole) {
  std::vector<Attempt> pieces;
  JobRecord rest = *whole.job;
  for (auto& size : std::exchange(rest.earlier_sizes, {})) {
    JobRecord piece = rest;
    piece.state = JobState::Resizing;
    piece.end_time = size.until;
    piece.exit = piece.derived_exit = {};
    piece.suspended_for = 0;
    piece.allocation.node_list = std::move(size.node_list);
    piece.allocated_tres = std::move(size.tres);
    const auto later = std::ranges::stable_partition(
        whole.steps, [&](const auto& step) { return step.id < kInteractiveStep && step.start_time < size.until; });
    pieces.push_back({std::make_shared<const JobRecord>(std::move(piece)), {whole.steps.begin(), later.begin()}});
    whole.steps.erase(whole.steps.begin(), later.begin());
    rest.submit_time = rest.eligible_time = rest.start_time = size.until;
  }
  pieces.push_back({std::make_shared<const JobRecord>(std::move(rest)), std::move(whole.steps)});
  return pieces;
}

struct Waiting {
  Reason reason;
  std::string detail;
};
using Reasons = std::map<JobKey, Waiting>;

// What holds a pending job back is not in its record, so it is asked for as squeue does. Only what the record would
// tell otherwise is kept, which for jobs that just wait their turn is nothing.
Result<Reasons> ask_reasons(wire::Client& client, JobFilter filter, const render::Context& context) {
  filter.states = {JobState::Pending};
  JobsQuery query{{.filter = std::move(filter), .with_hidden = true, .view = wire::FederationView::Local}};
  pass_over_unknown_jobs(query);
  Reasons reasons;
  SLUICE_TRY(for_each_job(client, query, [&](const JobView& view, const wire::JobPage& /*page*/) -> Result<bool> {
    if (render::blocking_reason({view, context}) != render::blocking_reason({{view.job, view.job->reason}, context})) {
      reasons[view.job->key] = {view.reason, view.reason_detail};
    }
    return true;
  }));
  return reasons;
}

class Lister {
 public:
  Lister(const HistorySelection& selection, const render::Context& context, const VisitJob& visit, Reasons reasons,
         std::uint64_t limit)
      : selection_(selection), context_(context), visit_(visit), reasons_(std::move(reasons)), room_(limit) {}

  bool goes_on() const { return outcome_ && !outcome_->rest; }

  // Of a job's attempts that pass, only the last is shown unless all were asked for. So each waits for the next.
  void add(Attempt attempt) {
    if (!goes_on()) return;
    outcome_->found = true;
    const auto key = attempt.job->key;
    const bool runs_again = !is_over(attempt.job->state) || attempt.job->requeue_when_clear;
    if (!last_.empty() && last_.front().job->key == key) last_runs_again_ = runs_again;
    fresh_.clear();
    if (attempt.job->earlier_sizes.empty()) {
      fresh_.push_back(std::move(attempt));
    } else {
      fresh_ = by_size(std::move(attempt));
    }
    std::erase_if(fresh_, [&](const Attempt& piece) { return !selection_.passes({view_of(piece.job), context_}); });
    if (fresh_.empty()) return;
    const bool is_next = last_.empty() || last_.front().job->key != key;
    if (is_next && room_-- == 0) {
      outcome_->rest = attempt_of(*last_.back().job);
      return;
    }
    if (selection_.query().all_attempts || is_next) show_last();
    std::swap(last_, fresh_);
    last_runs_again_ = runs_again;
  }

  Result<Listed> finish() {
    show_last();
    show_waiting_tasks();
    return outcome_;
  }

 private:
  JobView view_of(const JobPtr& job) const {
    const auto found = job->state == JobState::Pending ? reasons_.find(job->key) : reasons_.end();
    if (found == reasons_.end()) return {job, job->reason};
    return {job, found->second.reason, found->second.detail};
  }

  // Workflow tools take a final state for the job's, though its next attempt is only hidden or yet to be made.
  void hide_final_state() {
    if (last_.empty() || !last_runs_again_ || selection_.query().all_attempts || !is_over(last_.back().job->state))
      return;
    auto requeued = std::make_shared<JobRecord>(*last_.back().job);
    requeued->state = JobState::Requeued;
    last_.back().job = std::move(requeued);
  }

  void show_last() {
    hide_final_state();
    for (const auto& [job, steps] : last_) {
      const bool may_fold = job->array && (job->state == JobState::Pending || !job->array->is_task);
      // A task that lies between waiting ones must not keep them apart.
      const bool joins = job->array && steps.empty() && !tasks_.empty() &&
                         tasks_.front().job->array->first_key == job->array->first_key;
      if (!joins || tasks_.size() == kMostFolded) show_waiting_tasks();
      if (may_fold || (joins && !tasks_.empty())) {
        tasks_.push_back(view_of(job));
      } else {
        show({view_of(job), context_}, steps);
      }
    }
  }

  void show_waiting_tasks() {
    if (tasks_.empty()) return;
    if (!selection_.each_task()) render::fold_pending_tasks(tasks_);
    std::vector<render::JobRow> rows;
    rows.reserve(tasks_.size());
    for (const auto& view : tasks_) rows.emplace_back(view, context_);
    static const auto order = render::SortOrder::parse("JobArrayID,RestartCnt", render::job_fields(), nullptr);
    render::visit_sorted(std::move(rows), order, selection_.each_task(), [this](const auto& row) { show(row, {}); });
    tasks_.clear();
  }

  void show(const render::JobRow& job, std::span<const StepRecord> steps) {
    // Another cluster of the federation has the record that counts.
    const bool has_moved_on =
        is_idle_copy(job.job) || (is_taken_copy(job.job) && job.job.requeue_when_clear && is_finished(job.job));
    if (!outcome_ || ((runs_elsewhere(job.job) || has_moved_on) && !selection_.query().all_attempts)) return;
    if (auto shown = visit_(job, steps); !shown) outcome_ = fail(std::move(shown.error()));
  }

  const HistorySelection& selection_;
  const render::Context& context_;
  const VisitJob& visit_;
  Reasons reasons_;
  std::uint64_t room_;
  Result<Listed> outcome_;
  std::vector<Attempt> last_;
  bool last_runs_again_ = false;
  std::vector<Attempt> fresh_;
  std::vector<JobView> tasks_;  // Records of one array, from the first whose tasks have not started.
};

// With --whole-hetjob, a component stands for its leader.
Result<HistoryQuery> with_leaders(wire::Client& client, HistoryQuery query) {
  auto probe = query;
  probe.with_steps = false;
  probe.after = {};
  const auto add_leader = [&](const Attempt& attempt) {
    if (attempt.job->het) query.filter.jobs.push_back({attempt.job->het->leader});
  };
  SLUICE_TRY(stream_history(client, std::move(probe), [] { return true; }, add_leader));
  return query;
}

}  // namespace

Result<Listed> list_history(wire::Client& client, const HistorySelection& selection, render::Context& context,
                            const VisitJob& visit, std::optional<std::uint64_t> limit) {
  if (limit == 0U) return fail("the limit must be at least 1");
  auto query = selection.wants_whole_jobs() ? with_leaders(client, selection.query()) : selection.query();
  if (!query) return fail(query.error());
  auto reasons = selection.needs_reasons() ? ask_reasons(client, query->filter, context) : Reasons{};
  if (!reasons) return fail(reasons.error());
  Lister listing(selection, context, visit, std::move(*reasons), limit.value_or(UINT64_MAX));
  const auto on_answer = [&] {
    context.now = wall_clock();
    return listing.goes_on();
  };
  const auto add = [&](Attempt attempt) { listing.add(std::move(attempt)); };
  SLUICE_TRY(
      stream_history(client, std::move(*query), on_answer, add, limit ? AttemptOrder::Key : AttemptOrder::Listing));
  return listing.finish();
}

}  // namespace sluice::documents
