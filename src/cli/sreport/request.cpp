#include "cli/sreport/request.h"

#include <algorithm>
#include <ctime>

#include "base/time.h"
#include "base/time_units.h"
#include "cli/query/common.h"

namespace sluice::cli::sreport {
namespace {

constexpr TimeFormat kTimeFormats[] = {
    {"Seconds", 1, false, "Seconds"},
    {"Minutes", 60, false, "Minutes"},
    {"Hours", kHour, false, "Hours"},
    {"Percent", 0, true, "Percentage of Total"},
    {"SecPer", 1, true, "Seconds/Percentage of Total"},
    {"MinPer", 60, true, "Minutes/Percentage of Total"},
    {"HourPer", kHour, true, "Hours/Percentage of Total"},
};

using Setter = Result<> (*)(Request&, std::string_view);

template <auto... Path>
Result<> add_names(Request& request, std::string_view list) {
  for (const auto name : split(list)) (request.*....*Path).push_back(to_lower(trim(name)));
  return {};
}

template <auto Member>
constexpr Setter kFilter = add_names<&Request::query, &UsageQuery::filter, Member>;

template <auto... Path>
Result<> turn_on(Request& request, std::string_view /*value*/) {
  (request.*....*Path) = true;
  return {};
}

template <auto Member>
Result<> set_time(Request& request, std::string_view text) {
  const auto time = parse_instant(text, wall_clock(), Tense::Past);
  if (!time) return fail(format("Invalid time specification: {}", printable(text)));
  request.query.*Member = std::max<Instant>(*time, 0);
  return {};
}

Result<> set_all_clusters(Request& request, std::string_view /*value*/) {
  request.clusters = {"all"};
  return {};
}

Result<> add_format(Request& request, std::string_view list) {
  request.format += format(",{}", list);
  return {};
}

Result<> set_top_count(Request& request, std::string_view text) {
  const auto count = parse_number<std::uint32_t>(text);
  if (!count) return fail(format(" TopCount must be a number, not {}", printable(text)));
  request.top_count = *count;
  return {};
}

Result<> add_grouping(Request& request, std::string_view list) {
  auto& classes = request.query.size_classes;
  for (const auto word : split(list)) {
    if (Keyword{"individual", 1}.matches(word)) {
      request.each_size = true;
    } else if (const auto size = parse_number<std::uint64_t>(word); size > 0U) {
      classes.push_back(*size);
    } else {
      return fail(format(" Grouping takes numbers above 0, or individual, not {}", printable(word)));
    }
  }
  std::ranges::sort(classes);
  classes.erase(std::ranges::unique(classes).begin(), classes.end());
  return {};
}

Result<> add_jobs(Request& request, std::string_view list) {
  auto refs = parse_job_refs(list);
  if (!refs) return fail(format(" Invalid job id: {}", printable(refs.error().detail)));
  std::ranges::copy(whole_jobs(std::move(*refs)), std::back_inserter(request.query.filter.jobs));
  return {};
}

Result<> set_nodes(Request& request, std::string_view list) {
  auto nodes = read_node_filter(list);
  if (!nodes) return fail(nodes.error());
  request.query.filter.nodes = std::move(*nodes);
  return {};
}

struct Option {
  Keyword keyword;
  Setter set;
  bool takes_value = true;
};

constexpr std::string_view kCommonOptions = "All_Clusters Clusters End Format Start";
constexpr Option kOptions[] = {
    {{"Accounts", 1}, add_names<&Request::accounts>},
    {{"AcctAsParent", 4}, turn_on<&Request::accounts_are_parents>, false},
    {{"All_Clusters", 3}, set_all_clusters, false},
    {{"Clusters", 1}, add_names<&Request::clusters>},
    {{"End", 1}, set_time<&UsageQuery::until>},
    {{"FlatView", 2}, turn_on<&Request::flat>, false},
    {{"Format", 1}, add_format},
    {{"GID", 2}, kFilter<&JobFilter::groups>},
    {{"Group", 1}, turn_on<&Request::by_user_alone>, false},
    {{"Grouping", 2}, add_grouping},
    {{"Jobs", 1}, add_jobs},
    {{"Names", 2}, add_names<&Request::names>},
    {{"Nodes", 2}, set_nodes},
    {{"Partitions", 2}, kFilter<&JobFilter::partitions>},
    {{"PrintJobCount", 2}, turn_on<&Request::query, &UsageQuery::counts_jobs>, false},
    {{"QOS", 1}, kFilter<&JobFilter::qos>},
    {{"Start", 1}, set_time<&UsageQuery::since>},
    {{"TopCount", 1}, set_top_count},
    {{"Tree", 4}, turn_on<&Request::tree>, false},
    {{"Users", 1}, kFilter<&JobFilter::users>},
    {{"WCKeys", 1}, kFilter<&JobFilter::wckeys>},
};

Result<> apply(Request& request, std::string_view word, std::string_view options) {
  auto [key, value] = split_once(word, '=');
  const auto taken = split(options, " ");
  const auto common = split(kCommonOptions, " ");
  const auto find = [&](std::string_view name, bool has_value) {
    return std::ranges::find_if(kOptions, [&](const Option& option) {
      const auto& keyword = option.keyword;
      return option.takes_value == has_value && keyword.matches(name) &&
             std::ranges::count(taken, keyword.name) + std::ranges::count(common, keyword.name) != 0;
    });
  };
  const auto* option = find(key, value.has_value());
  if (option == std::end(kOptions) && !value) option = find(taken.front(), true);
  if (option == std::end(kOptions)) return fail(format(" Unknown condition: {}", printable(word)));
  return option->set(request, value.value_or(key));
}

Instant local_midnight(Instant now, int days_ago) {
  tm local{};
  const time_t time = now;
  ::localtime_r(&time, &local);
  tm midnight{.tm_mday = local.tm_mday - days_ago, .tm_mon = local.tm_mon, .tm_year = local.tm_year, .tm_isdst = -1};
  return ::mktime(&midnight);
}

// The start of the local hour, which in some zones is half past one of UTC.
Instant start_of_hour(Instant instant) {
  tm local{};
  const time_t time = instant;
  ::localtime_r(&time, &local);
  return instant - Seconds{60} * local.tm_min - local.tm_sec;
}

// Slurm reports whole hours, and takes the nearest. An end that reaches the present is never moved before it.
void round_period(UsageQuery& query, Instant now) {
  constexpr Seconds kRoundingUp = kHour / 2 + 30;
  query.since = start_of_hour(query.since + kRoundingUp);
  const auto nearest = start_of_hour(query.until + kRoundingUp);
  query.until = query.until >= now && nearest <= now ? nearest + kHour : nearest;
  query.until = std::max(query.until, query.since + kHour);
}

void merge(UsagePage& all, UsagePage& next) {
  move_to_end(all.parents, next.parents);
  move_to_end(all.rows, next.rows);
  move_to_end(all.reservations, next.reservations);
}

void add_cluster(UsagePage& all, UsagePage& other) {
  using U = ClusterUsage;
  merge(all, other);
  all.cluster.resize(std::max(all.cluster.size(), other.cluster.size()));
  for (std::size_t tres = 0; tres < other.cluster.size(); ++tres) {
    for (const auto amount : {&U::count, &U::reported, &U::allocated, &U::down, &U::planned_down, &U::planned, &U::idle,
                              &U::overcommitted}) {
      all.cluster[tres].*amount += other.cluster[tres].*amount;
    }
  }
}

}  // namespace

const TimeFormat* find_time_format(std::string_view word) {
  const auto* found = std::ranges::find_if(kTimeFormats, [&](const auto& one) { return istarts_with(one.name, word); });
  return word.empty() || found == std::end(kTimeFormats) ? nullptr : found;
}

Result<Request> read_request(const Shell& shell, Words words, std::string_view options) {
  const Instant now = wall_clock();
  Request request{{.since = local_midnight(now, 1), .until = local_midnight(now, 0), .tres = shell.tres}};
  for (const auto& word : words) SLUICE_TRY(apply(request, word, options));
  round_period(request.query, now);
  if (request.clusters.empty()) request.clusters = shell.clusters;
  return request;
}

Result<UsagePage> fetch(Shell& shell, const Request& request, UsageQuery::Subject subject) {
  auto query = request.query;
  query.subject = subject;
  Result<UsagePage> page;
  for (auto& client : shell.clients) {
    auto part = client.gather<UsagePage>(query, merge);
    if (!part) return fail(format("sreport: error: {}", describe(part.error())));
    query.tres = part->tres;
    &client == shell.clients.data() ? void(page = std::move(part)) : add_cluster(*page, *part);
  }
  if (!shell.sum_name.empty()) page->cluster_name = shell.sum_name;
  const auto is_this = [&](const std::string& name) {
    return iequals(name, "all") || iequals(name, page->cluster_name);
  };
  if (request.clusters.empty() || std::ranges::any_of(request.clusters, is_this)) return page;
  return UsagePage{page->cluster_name, page->now, page->tres};
}

}  // namespace sluice::cli::sreport
