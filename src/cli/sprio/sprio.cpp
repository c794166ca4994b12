#include <algorithm>

#include "cli/command.h"
#include "cli/query/clusters.h"
#include "cli/query/common.h"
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
std::vector<render::PriorityRow> rows_of(const std::vector<JobView>& jobs, const JobFilter& filter,
                                         std::string_view cluster) {
  std::vector<render::PriorityRow> rows;
  for (const auto& view : jobs) {
    const auto accrues_from =
        view.job->always_accrues_from != 0 ? view.job->always_accrues_from : view.job->eligible_time;
    if (view.job->hold != Hold::None || accrues_from == 0) continue;
    if (view.reason == Reason::BeginTime && accrues_from == view.job->eligible_time) continue;
    for (const auto& factors : view.factors) {
      if (!filter.partitions.empty() && std::ranges::count(filter.partitions, factors.partition) == 0) continue;
      rows.push_back(
          {.job = view.job.get(), .factors = &factors, .cluster = view.cluster.empty() ? cluster : view.cluster});
    }
  }
  return rows;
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

  std::vector<render::PriorityRow> rows{{.settings = settings}};
  Result<wire::JobPage> page;
  if (!arguments.has("weights")) {
    page = client.list_jobs(*request);
    if (!page && page.error().code == ErrorCode::InvalidJobId) page = wire::JobPage{};
    if (!page) return report_call("slurm_load_job_prio", page.error());
    if (arguments.has("verbose")) print_notice(format("read {} job records", page->jobs.size()));
    rows = rows_of(page->jobs, request->filter, *cluster);
  }
  if (rows.empty()) {
    if (const auto user = unknown_user(request->filter.users)) print_error(format("Invalid user: {}", *user));
    if (!request->filter.jobs.empty()) {
      print("Unable to find jobs matching user/id(s) specified\n");
      return 0;
    }
  }
  if (!arguments.has("noheader")) print(layout->header());
  print_sorted(rows, read_sort(arguments.value("sort", "i"), fields), *layout);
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
