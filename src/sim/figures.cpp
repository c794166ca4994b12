#include "sim/figures.h"

#include <algorithm>

#include "base/text.h"
#include "base/time.h"

namespace sluice::sim {
namespace {

// Shorter jobs count as this long, lest they decide the mean.
constexpr Seconds kSlowdownThreshold = 10;

double ratio(auto a, auto b) { return static_cast<double>(a) / static_cast<double>(b); }

}  // namespace

Seconds span_of(const Schedule& schedule) {
  if (schedule.runs.empty()) return 0;
  return std::ranges::max(schedule.runs, {}, &Run::end_time).end_time - schedule.runs.front().submit_time;
}

Figures figures_of(const Schedule& schedule) {
  Figures figures{schedule.runs.size(), schedule.skipped};
  if (schedule.runs.empty()) return figures;
  double waits = 0;
  double slowdowns = 0;
  double work = 0;
  for (const auto& run : schedule.runs) {
    const auto wait = run.start_time - run.submit_time;
    figures.max_wait = std::max(figures.max_wait, wait);
    waits += static_cast<double>(wait);
    slowdowns += std::max(ratio(run.end_time - run.submit_time, std::max(run.run_time, kSlowdownThreshold)), 1.0);
    work += static_cast<double>(run.run_time) * run.size;
  }
  figures.mean_wait = ratio(waits, figures.jobs);
  figures.mean_bounded_slowdown = ratio(slowdowns, figures.jobs);
  figures.utilization = ratio(ratio(work, schedule.processors), span_of(schedule));
  return figures;
}

std::string to_text(const Figures& figures) {
  return format(
      "Jobs replayed          {}\nJobs skipped           {}\nMean wait              {}\nLongest wait           {}\n"
      "Mean bounded slowdown  {:.2f}\nUtilization            {:.1f}%\n",
      figures.jobs, figures.skipped, format_duration_padded(static_cast<Seconds>(figures.mean_wait)),
      format_duration_padded(figures.max_wait), figures.mean_bounded_slowdown, 100 * figures.utilization);
}

std::string to_json(const Figures& figures) {
  return format(R"({{"jobs": {}, "skipped": {}, "mean_wait_s": {}, "max_wait_s": {}, "mean_bounded_slowdown": {}, )"
                "\"utilization\": {}}}\n",
                figures.jobs, figures.skipped, figures.mean_wait, figures.max_wait, figures.mean_bounded_slowdown,
                figures.utilization);
}

}  // namespace sluice::sim
