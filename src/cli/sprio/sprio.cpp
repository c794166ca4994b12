#include <algorithm>

#include "cli/command.h"
#include "cli/query/clusters.h"
#include "cli/query/common.h"
#include "documents/jobs.h"
#include "render/priority_fields.h"

namespace sluice::cli {
namespace {

constexpr OptionSyntax kOptions[] = {
    kClustersOption,
    {"federation", 0, "", "SPRIO_FEDERATION", kFederationHelp},
    {"format", 'o', "FORMAT", "SPRIO_FORMAT", "columns by letter: %[[.]WIDTH]LETTER"},
    {"jobs", 'j', "[JOBS]", "", "only these jobs"},
    {"local", 0, "", "SPRIO_LOCAL", kLocalHelp},
    {"long", 'l', "", "", "all factors, even those without a weight"},
    {"noheader", 'h', "", "", "no header"},
    {"norm", 'n', "", "", "factors before they are weighted"},
    {"partition", 'p', "PARTITIONS", "", "only these partitions"},
    {"sibling", 0, "", "SPRIO_SIBLING", kSiblingHelp},
    {"sort", 'S', "KEYS", "SPRIO_SORT", "order by these letters; - reverses one"},
    {"user users", 'u', "USERS", "", "only these users' jobs"},
    {"verbose", 'v', "", "", "say how many records were read"},
    {"weights", 'w', "", "", "the weights instead of jobs"},
    kHelpOption,
    kUsageOption,
    kVersionOption,
};

Result<wire::ListJobs> request_of(const Arguments& arguments, std::span<const Setting> settings) {
  auto jobs = parse_job_refs(arguments.value("jobs"));
  if (!jobs) return fail(format("Invalid job id: {}", printable(jobs.error().detail)));
  wire::ListJobs request{.filter = {.jobs = whole_jobs(std::move(*jobs)),
                                    .users = arguments.list("user"),
                                    .partitions = arguments.list("partition"),
                                    .states = {JobState::Pending}},
                         .with_factors = true,
                         .view = federation_view(arguments)};
  if (render::value_of(settings, "PriorityFlags").contains("CALCULATE_RUNNING")) {
    request.filter.states.insert(request.filter.states.end(), {JobState::Running, JobState::Suspended});
  }
  return request;
}

// As in Slurm, a job that is held, or waits for another or for its begin time, is left out.
bool is_ranked(const JobView& view) {
  const auto& job = *view.job;
  const auto accrues_from = job.always_accrues_from != 0 ? job.always_accrues_from : job.eligible_time;
  if (job.hold != Hold::None || accrues_from == 0) return false;
  return view.reason != Reason::BeginTime || accrues_from != job.eligible_time;
}

// Returns how many records were read. Each is let go of as soon as it has its rows.
Result<std::size_t> visit_rows(Client& client, const wire::ListJobs& request, std::string_view cluster,
                               const std::function<void(const render::PriorityRow&)>& visit) {
  std::size_t records = 0;
  const auto& partitions = request.filter.partitions;
  const auto listed = documents::for_each_job(client, {request}, [&](const JobView& view, const wire::JobPage&) {
    ++records;
    if (!is_ranked(view)) return true;
    for (const auto& factors : view.factors) {
      if (!partitions.empty() && std::ranges::count(partitions, factors.partition) == 0) continue;
      visit({.job = view.job.get(), .factors = &factors, .cluster = view.cluster.empty() ? cluster : view.cluster});
    }
    return true;
  });
  if (!listed && listed.error().code != ErrorCode::InvalidJobId) return fail(listed.error());
  return records;
}

Result<int> list(const Arguments& arguments) {
  if (!arguments.operands.empty()) return fail(format("Unrecognized option: {}", printable(arguments.operands[0])));
  Client client;
  const auto config = client.ask<wire::ConfigText>(wire::ShowConfig{});
  if (!config) return report_call("slurm_load_ctl_conf", config.error());
  const auto& settings = config->settings;
  if (render::value_of(settings, "PriorityType") != "priority/multifactor") {
    return fail(
        "You are not running a supported priority plugin\n(priority/basic).\n"
        "Only 'priority/multifactor' is supported.");
  }
  const auto request = request_of(arguments, settings);
  SLUICE_TRY(request);
  const auto fields = render::priority_fields();
  auto usual =
      render::usual_priority_format(settings, arguments.has("long"), arguments.has("norm"), arguments.has("user"));
  if (request->view == wire::FederationView::Siblings) usual.insert(usual.find(' ', usual.find(' ') + 1), " %.8c");
  const auto layout = read_layout(arguments, fields, usual, true);
  SLUICE_TRY(layout);
  const auto cluster = confirm_cluster(client, arguments, layout->shows("Cluster"));
  SLUICE_TRY(cluster);

  const auto order = read_sort(arguments.value("sort", "i"), fields);
  render::SortTable keys(order);
  std::vector<std::string> lines;
  std::string line;
  const auto add = [&](const render::PriorityRow& row) {
    keys.add(row);
    layout->write(row, line);
    lines.push_back(line);
  };
  if (arguments.has("weights")) {
    add({.settings = settings});
  } else {
    const auto records = visit_rows(client, *request, *cluster, add);
    if (!records) return report_call("slurm_load_job_prio", records.error());
    if (arguments.has("verbose")) print_notice(format("read {} job records", *records));
  }
  if (lines.empty()) {
    if (const auto user = unknown_user(request->filter.users)) print_error(format("Invalid user: {}", *user));
    if (!request->filter.jobs.empty()) {
      print("Unable to find jobs matching user/id(s) specified\n");
      return 0;
    }
  }
  if (!arguments.has("noheader")) print(layout->header());
  for (const auto position : keys.sorted()) print(lines[position]);
  return 0;
}

Result<int> run(const Arguments& arguments) {
  Client client;
  SLUICE_TRY(confirm_cluster(client, arguments));
  warn_of_silent_siblings(arguments);
  return list(arguments);
}

std::string fields_help() { return format("Fields:\n{}", render::list_fields(render::priority_fields())); }

constexpr QueryCommand kSprio{"sprio [OPTIONS]", kOptions, fields_help, run};
const Command kCommand{"sprio", [](int argc, char** argv) { return run_query_command(kSprio, argc, argv); }};

}  // namespace
}  // namespace sluice::cli
