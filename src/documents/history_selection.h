// Which jobs sacct and REST show: the question for the controller, and the tests that are left for the caller.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/queries.h"
#include "render/accounting_row.h"

namespace sluice::documents {

// What was asked for, mostly as it was typed for the option of sacct that errors name. Lists have commas.
struct HistoryRequest {
  // Where the period begins if nothing says.
  enum class Reach : std::uint8_t { Today, AllHistory };
  using Text = std::optional<std::string>;

  Reach reach = Reach::Today;
  Text jobs, users, groups, names, partitions, accounts, qos, wckeys, reservations, reservation_ids;
  Text states, constraints, reasons, flags, associations, exit_code;
  Text start, end, cpus, node_count, least_time_limit, most_time_limit, whole_hetjob;
  std::vector<std::string> nodes;  // As JobFilter::nodes.
  bool all_users = false;
  bool duplicates = false;
  bool with_steps = true;
  bool each_task = false;
  bool truncates = false;
  bool by_submit_time = false;  // The period is that in which jobs were submitted.
  AttemptId after;
};

class HistorySelection {
 public:
  static Result<HistorySelection> read(const HistoryRequest& request);

  const HistoryQuery& query() const { return query_; }
  // Whether naming a component names all of its job.
  bool wants_whole_jobs() const { return components_ == Components::All && !refs_.empty(); }
  bool needs_reasons() const { return shows_reasons || !reasons_.empty(); }
  bool truncates() const { return truncates_; }
  bool each_task() const { return each_task_; }
  // For a job that the query has found.
  bool passes(const render::JobRow& row) const;
  // False if only some of the job's steps were named.
  bool shows_job(const JobRecord& job) const;
  bool shows_step(const JobRecord& job, const StepRecord& step) const;
  render::Period clip() const { return truncates_ ? render::Period{query_.since, query_.until} : render::Period{}; }

  void ask_for_all_attempts() { query_.all_attempts = true; }
  void ask_for_records_of(std::string cluster) { query_.sent_by = std::move(cluster); }

  bool shows_reasons = false;

 private:
  struct Bounds {
    std::int64_t least = 0;
    std::int64_t most = kForever;
    bool hold(std::int64_t value) const { return least <= value && value <= most; }
  };
  enum class Components { OfNamedLeaders, All, OnlyNamed };

  Result<> read_filter(const HistoryRequest& request);
  Result<> read_period(const HistoryRequest& request);
  Result<> read_bounds(const HistoryRequest& request);
  Result<> read_flags_and_ids(const HistoryRequest& request);
  bool was_in(JobState state, const render::JobRow& row) const;

  HistoryQuery query_;
  std::vector<JobRef> refs_;  // With their steps.
  bool names_steps_ = false;
  std::optional<std::vector<JobState>> states_;
  bool at_present_ = false;  // States were asked for without a time.
  Components components_ = Components::OfNamedLeaders;
  std::vector<std::string> constraints_;
  std::vector<std::string> reasons_;
  std::vector<std::string> flags_;
  std::vector<std::uint64_t> associations_;
  std::vector<std::uint64_t> reservation_ids_;
  std::vector<std::uint64_t> exit_codes_;
  bool by_submit_time_ = false;
  bool each_task_ = false;
  bool truncates_ = false;
  Bounds cpus_;
  Bounds nodes_;
  Bounds time_limit_;
};

}  // namespace sluice::documents
