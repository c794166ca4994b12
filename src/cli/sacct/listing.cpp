#include "cli/sacct/listing.h"

#include <algorithm>
#include <map>

#include "base/time.h"
#include "cli/query/common.h"
#include "cli/sacct/history_stream.h"
#include "render/job_fields.h"
#include "render/job_listing.h"

namespace sluice::cli::sacct {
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

// What holds a pending job back is not in its record, so it is asked for as squeue does.
Result<Reasons> ask_reasons(Client& client, JobFilter filter) {
  filter.states = {JobState::Pending};
  const auto page = client.list_jobs(wire::ListJobs{std::move(filter), true});
  if (!page && page.error().code != ErrorCode::InvalidJobId) return fail(page.error());
  Reasons reasons;
  if (!page) return reasons;
  for (const auto& view : page->jobs) reasons[view.job->key] = {view.reason, view.reason_detail};
  return reasons;
}

class Listing {
 public:
  Listing(const Selection& selection, const render::Context& context, const VisitRow& visit, Reasons reasons)
      : selection_(selection), context_(context), visit_(visit), reasons_(std::move(reasons)) {}

  // Of a job's attempts that pass, only the last is shown unless all were asked for. So each waits for the next.
  void add(Attempt attempt) {
    const auto key = attempt.job->key;
    fresh_.clear();
    if (attempt.job->earlier_sizes.empty()) {
      fresh_.push_back(std::move(attempt));
    } else {
      fresh_ = by_size(std::move(attempt));
    }
    std::erase_if(fresh_, [&](const Attempt& piece) { return !selection_.passes({view_of(piece.job), context_}); });
    if (fresh_.empty()) return;
    if (selection_.query().all_attempts || last_.empty() || last_.front().job->key != key) show_last();
    std::swap(last_, fresh_);
  }

  void finish() {
    show_last();
    show_waiting_tasks();
  }

 private:
  JobView view_of(const JobPtr& job) const {
    const auto found = job->state == JobState::Pending ? reasons_.find(job->key) : reasons_.end();
    if (found == reasons_.end()) return {job, job->reason};
    return {job, found->second.reason, found->second.detail};
  }

  void show_last() {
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
    static const auto order = read_sort("JobArrayID,RestartCnt", render::job_fields());
    render::visit_sorted(std::move(rows), order, selection_.each_task(), [this](const auto& row) { show(row, {}); });
    tasks_.clear();
  }

  void show(const render::JobRow& job, std::span<const StepRecord> steps) const {
    const auto clip = selection_.clip();
    if (selection_.shows_job(job.job)) visit_({job, steps, nullptr, clip});
    for (const auto& step : steps) {
      if (selection_.shows_step(job.job, step)) visit_({job, steps, &step, clip});
    }
  }

  const Selection& selection_;
  const render::Context& context_;
  const VisitRow& visit_;
  Reasons reasons_;
  std::vector<Attempt> last_;
  std::vector<Attempt> fresh_;
  std::vector<JobView> tasks_;  // Records of one array, from the first whose tasks have not started.
};

// With --whole-hetjob, a component stands for its leader.
Result<HistoryQuery> with_leaders(Client& client, HistoryQuery query) {
  auto probe = query;
  probe.with_steps = false;
  const auto add_leader = [&](const Attempt& attempt) {
    if (attempt.job->het) query.filter.jobs.push_back({attempt.job->het->leader});
  };
  SLUICE_TRY(stream_history(client, std::move(probe), [] { return true; }, add_leader));
  return query;
}

}  // namespace

Result<> list_rows(Client& client, const Selection& selection, render::Context& context, const VisitRow& visit) {
  auto query = selection.wants_whole_jobs() ? with_leaders(client, selection.query()) : selection.query();
  if (!query) return fail(query.error());
  auto reasons = selection.needs_reasons() ? ask_reasons(client, query->filter) : Reasons{};
  if (!reasons) return fail(reasons.error());
  Listing listing(selection, context, visit, std::move(*reasons));
  bool found = false;
  const auto on_answer = [&] {
    context.now = wall_clock();
    return !output_has_failed();
  };
  SLUICE_TRY(stream_history(client, std::move(*query), on_answer, [&](Attempt attempt) {
    found = true;
    listing.add(std::move(attempt));
  }));
  listing.finish();
  const auto stranger = found ? std::nullopt : unknown_user(selection.query().filter.users);
  return stranger ? fail(format("Invalid user id: {}", *stranger)) : Result<>();
}

}  // namespace sluice::cli::sacct
