// Usage, waits and fair share, for the dashboard's charts.
#include <algorithm>
#include <functional>
#include <map>
#include <numeric>
#include <utility>

#include "api/dashboard.h"
#include "api/routes.h"
#include "base/text.h"
#include "base/time.h"
#include "documents/history_stream.h"

namespace sluice::api {
namespace {

using namespace render;

// docs/dashboard.md states these.
constexpr std::int64_t kMaxPeriods = 100;

constexpr std::size_t kMaxJobsForWaits = 1'000'000;

constexpr std::size_t kMaxSeries = 8;  // The page has as many colors.

// The bounds of the periods. The last ends now.
Result<std::vector<Instant>> read_periods(const Call& call) {
  const Instant now = wall_clock();
  const auto since = static_cast<Instant>(call.integer("since").value_or(now - 86'400));
  const auto step = static_cast<Seconds>(std::min<std::uint64_t>(call.integer("step").value_or(3600), now));
  if (step == 0 || since > now || (now - since - 1) / step >= kMaxPeriods) {
    return fail(ErrorCode::InvalidRequest, format("since and step must give from 1 to {} periods", kMaxPeriods));
  }
  std::vector<Instant> times{since};
  do times.push_back(std::min(times.back() + step, now));
  while (times.back() < now);
  return times;
}

using Amounts = std::vector<std::uint64_t>;

struct Series {
  std::string name;
  Amounts values;
  std::uint64_t total = 0;
};

struct UsageChart {
  std::vector<Instant> times;
  std::vector<std::string> resources;
  Amounts capacity;
  std::vector<Series> series;
  Amounts others;
};

const Object<UsageChart>& usage_schema() {
  static const Object<Series> series{
      "usage_series",
      {
          {"name", "The account or user", [](const Series& s) -> auto& { return s.name; }},
          {"values", "What its jobs held in each period", [](const Series& s) -> auto& { return s.values; }},
      }};
  using U = const UsageChart&;
  static const Object<UsageChart> schema{
      "usage_resp",
      {
          {"times", "The bounds of the periods", [](U u) -> auto& { return u.times; }},
          {"resources", "Those that the cluster tracks", [](U u) -> auto& { return u.resources; }},
          {"capacity", "What there was in each period, times seconds", [](U u) -> auto& { return u.capacity; }},
          {"series", "Those who used most, in that order", series, [](U u) -> auto& { return u.series; }},
          {"others", "The sum of all others", [](U u) -> auto& { return u.others; }},
      }};
  return schema;
}

void keep_largest(std::map<std::string, Amounts> all, UsageChart& chart) {
  chart.series.reserve(all.size());
  for (auto& [name, values] : all) {
    const auto total = std::reduce(values.begin(), values.end());
    chart.series.push_back({name, std::move(values), total});
  }
  std::ranges::stable_sort(chart.series, std::greater(), &Series::total);
  for (; chart.series.size() > kMaxSeries; chart.series.pop_back()) {
    std::ranges::transform(chart.others, chart.series.back().values, chart.others.begin(), std::plus());
  }
}

Result<> get_usage(Call& call) {
  auto times = read_periods(call);
  SLUICE_TRY(times);
  const auto periods = times->size() - 1;
  const auto resource = call.parameter("resource").value_or("cpu");
  const bool by_user = call.flag("by_user");
  UsageChart chart{.times = std::move(*times), .capacity = Amounts(periods), .others = Amounts(periods)};
  std::map<std::string, Amounts> all;
  for (std::size_t at = 0; at < periods; ++at) {
    const auto report = call.controller().gather<UsagePage>(
        UsageQuery{.since = chart.times[at], .until = chart.times[at + 1]},
        [](UsagePage& whole, UsagePage& page) { wire::move_to_end(whole.rows, page.rows); });
    SLUICE_TRY(report);
    chart.resources.resize(report->tres.size());
    std::ranges::transform(report->tres, chart.resources.begin(), [](const Tres& tres) { return to_string(tres); });
    const std::size_t column = std::ranges::find(chart.resources, resource) - chart.resources.begin();
    if (column == chart.resources.size()) {
      return fail(ErrorCode::InvalidRequest, format("this cluster does not track {}", printable(resource)));
    }
    if (column < report->cluster.size()) chart.capacity[at] = report->cluster[column].reported;
    for (const auto& row : report->rows) {
      if (row.amounts[column] == 0) continue;
      const auto& name = (by_user && !row.user.empty()) || row.account.empty() ? row.user : row.account;
      all.try_emplace(name, periods).first->second[at] += row.amounts[column];
    }
  }
  keep_largest(std::move(all), chart);
  return call.reply().write(usage_schema(), chart);
}

struct WaitChart {
  std::vector<Instant> times;
  std::vector<std::vector<Seconds>> by_period;  // Each ascending, like the next.
  std::vector<Seconds> all;
  bool cut_short = false;

  template <class Measure>
  std::vector<Seconds> each(Measure measure) const {
    std::vector<Seconds> values(by_period.size());
    std::ranges::transform(by_period, values.begin(), measure);
    return values;
  }
};

// By nearest rank.
template <std::size_t kPercent>
Seconds percentile(const std::vector<Seconds>& waits) {
  return waits.empty() ? 0 : waits[(waits.size() * kPercent + 99) / 100 - 1];
}

const Object<WaitChart>& waits_schema() {
  using W = const WaitChart&;
  static const Object<WaitChart> schema{
      "waits_resp",
      {
          {"times", "The bounds of the periods", [](W w) -> auto& { return w.times; }},
          {"started", "The jobs that started in each", [](W w) { return w.each(std::ranges::ssize); }},
          {"median", "Of their seconds from eligible to started", [](W w) { return w.each(percentile<50>); }},
          {"ninetieth", "The 90th percentile of those", [](W w) { return w.each(percentile<90>); }},
          {"overall_median", "Of all periods", [](W w) { return percentile<50>(w.all); }},
          {"overall_ninetieth", "Of all periods", [](W w) { return percentile<90>(w.all); }},
          {"cut_short", "Whether there were too many jobs to read", [](W w) { return w.cut_short; }},
      }};
  return schema;
}

Result<> get_waits(Call& call) {
  auto times = read_periods(call);
  SLUICE_TRY(times);
  WaitChart chart{*times, std::vector<std::vector<Seconds>>(times->size() - 1)};
  std::size_t read = 0;
  const auto note = [&](const documents::Attempt& attempt) {
    ++read;
    const auto& job = *attempt.job;
    if (job.state == JobState::Pending || job.allocation.node_list.empty() || job.start_time < times->front()) return;
    const auto period = std::upper_bound(times->begin(), times->end() - 1, job.start_time) - times->begin() - 1;
    const auto wait = std::max<Seconds>(job.start_time - std::max(job.eligible_time, job.submit_time), 0);
    chart.by_period[period].push_back(wait);
    chart.all.push_back(wait);
  };
  const auto goes_on = [&] { return !(chart.cut_short = read > kMaxJobsForWaits); };
  SLUICE_TRY(documents::stream_history(call.controller(), {.since = times->front(), .all_users = true}, goes_on, note));
  for (auto& waits : chart.by_period) std::ranges::sort(waits);
  std::ranges::sort(chart.all);
  return call.reply().write(waits_schema(), chart);
}

struct Share {
  const ShareRow& row;
  double shares = 0;
  double usage = 0;
};

const Object<std::vector<Share>>& shares_schema() {
  using S = const Share&;
  static const Object<Share> share{
      "brief_share",
      {
          {"id", "The association", [](S s) { return s.row.id; }},
          {"parent", "The one above it, or 0", [](S s) { return s.row.parent; }},
          {"account", "Its account", [](S s) -> auto& { return s.row.account; }},
          {"user", "Its user, if it has one", [](S s) -> auto& { return s.row.user; }},
          {"partition", "Its partition, if it has one", [](S s) -> auto& { return s.row.partition; }},
          {"shares", "Its part of its parent's shares", [](S s) { return s.shares; }},
          {"usage", "Its part of its parent's decayed usage", [](S s) { return s.usage; }},
          {"factor", "Its fair-share factor", [](S s) { return s.row.factor; }},
      }};
  static const Object<std::vector<Share>> schema{
      "share_tree_resp",
      {{"shares", "The associations", share, [](const std::vector<Share>& all) -> auto& { return all; }}}};
  return schema;
}

Result<> get_share_tree(Call& call) {
  const auto all = call.controller().gather<SharePage>(ListShares{}, [](SharePage& whole, SharePage& page) {
    whole.fair_tree = page.fair_tree;
    wire::move_to_end(whole.rows, page.rows);
  });
  SLUICE_TRY(all);
  std::vector<Share> shares;
  shares.reserve(all->rows.size());
  for (const auto& row : all->rows) {
    // Fair Tree's figures are within a level already. Below a hidden parent the others stay parts of the cluster.
    auto& share = shares.emplace_back(row, row.normal_shares, all->fair_tree ? row.effective_usage : row.normal_usage);
    const auto parent = std::ranges::lower_bound(all->rows, row.parent, {}, &ShareRow::id);
    if (all->fair_tree || parent == all->rows.end() || parent->id != row.parent) continue;
    if (parent->normal_shares > 0) share.shares /= parent->normal_shares;
    if (parent->normal_usage > 0) share.usage /= parent->normal_usage;
  }
  return call.reply().write(shares_schema(), shares);
}

constexpr Parameter kPeriodParameters[] = {
    {"since", "When the first period begins; by default a day ago", Parameter::Type::Integer},
    {"step", "The seconds of a period; by default an hour", Parameter::Type::Integer},
};
constexpr Parameter kUsageParameters[] = {
    kPeriodParameters[0],
    kPeriodParameters[1],
    {"resource", "A TRES; by default cpu"},
    {"by_user", "A series for each user, and not for each account", Parameter::Type::Flag},
};

constexpr Route kChartRoutes[] = {
    {.method = "GET",
     .path = "/sluice/v1/usage",
     .operation = "get_usage",
     .summary = "What jobs held, period by period",
     .handle = get_usage,
     .reply = untyped<usage_schema>,
     .parameters = kUsageParameters},
    {.method = "GET",
     .path = "/sluice/v1/waits",
     .operation = "get_waits",
     .summary = "How long jobs waited, period by period",
     .handle = get_waits,
     .reply = untyped<waits_schema>,
     .parameters = kPeriodParameters},
    {.method = "GET",
     .path = "/sluice/v1/shares",
     .operation = "get_share_tree",
     .summary = "Shares and usage, each within its level",
     .handle = get_share_tree,
     .reply = untyped<shares_schema>},
};

}  // namespace

std::span<const Route> dashboard_chart_routes() { return kChartRoutes; }

}  // namespace sluice::api
