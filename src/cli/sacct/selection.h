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
  static Result<Selection> read(const Arguments& arguments, Instant now);

  // The jobs that pass, with their steps.
  // It sets the context's time to that of the answer, which may have waited for a restart.
  Result<wire::JobPage> fetch(Client& client, render::Context& context) const;
  // False if only some of the job's steps were named.
  bool shows_job(const JobRecord& job) const;
  bool shows_step(const JobRecord& job, const StepRecord& step) const;
  render::Period period() const { return {query_.since, query_.until}; }

 private:
  struct Bounds {
    std::int64_t least = 0;
    std::int64_t most = kForever;
    bool hold(std::int64_t value) const { return least <= value && value <= most; }
  };
  enum class Components { OfNamedLeaders, All, OnlyNamed };

  Result<> read_filter(const Arguments& arguments);
  Result<> read_period(const Arguments& arguments, Instant now);
  Result<> read_bounds(const Arguments& arguments);
  bool passes(const render::JobRow& row) const;
  bool was_in(JobState state, const render::JobRow& row) const;

  HistoryQuery query_;
  std::vector<JobRef> refs_;  // With their steps.
  bool names_steps_ = false;
  std::optional<std::vector<JobState>> states_;
  bool at_present_ = false;  // States were asked for without a time.
  Components components_ = Components::OfNamedLeaders;
  std::vector<std::string> constraints_;
  std::vector<std::string> reasons_;
  Bounds cpus_;
  Bounds nodes_;
  Bounds time_limit_;
};

}  // namespace sluice::cli::sacct
