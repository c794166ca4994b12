// Which jobs sacct shows: the question for the controller, and the tests that are left for the command.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cli/client.h"
#include "cli/query/arguments.h"
#include "render/accounting_fields.h"

namespace sluice::cli::sacct {

class Selection {
 public:
  // Where the period begins if no option says.
  enum class Reach : std::uint8_t { Today, AllHistory };
  static Result<Selection> read(const Arguments& arguments, Reach reach = Reach::Today);

  const HistoryQuery& query() const { return query_; }
  // Whether naming a component names all of its job.
  bool wants_whole_jobs() const { return components_ == Components::All && !refs_.empty(); }
  bool needs_reasons() const { return shows_reasons || !reasons_.empty(); }
  bool each_task() const { return each_task_; }
  // For a job that the query has found.
  bool passes(const render::JobRow& row) const;
  // False if only some of the job's steps were named.
  bool shows_job(const JobRecord& job) const;
  bool shows_step(const JobRecord& job, const StepRecord& step) const;
  render::Period clip() const { return truncates_ ? render::Period{query_.since, query_.until} : render::Period{}; }

  bool shows_reasons = false;

 private:
  struct Bounds {
    std::int64_t least = 0;
    std::int64_t most = kForever;
    bool hold(std::int64_t value) const { return least <= value && value <= most; }
  };
  enum class Components { OfNamedLeaders, All, OnlyNamed };

  Result<> read_filter(const Arguments& arguments);
  Result<> read_period(const Arguments& arguments, Reach reach);
  Result<> read_bounds(const Arguments& arguments);
  Result<> read_flags_and_associations(const Arguments& arguments);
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
  std::vector<AssociationId> associations_;
  bool each_task_ = false;
  bool truncates_ = false;
  Bounds cpus_;
  Bounds nodes_;
  Bounds time_limit_;
};

}  // namespace sluice::cli::sacct
