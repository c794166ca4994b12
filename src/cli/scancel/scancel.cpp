#include <algorithm>
#include <csignal>

#include "base/signals.h"
#include "cli/command.h"
#include "cli/query/clusters.h"
#include "cli/query/common.h"

namespace sluice::cli {
namespace {

constexpr OptionSyntax kOptions[] = {
    {"account", 'A', "ACCOUNT", "SCANCEL_ACCOUNT", "only jobs of this account"},
    {"admin-comment", 0, "TEXT", "", "set the jobs' AdminComment first"},
    {"batch", 'b', "", "SCANCEL_BATCH", "signal only the batch script's shell"},
    kClustersOption,
    {"cron", 'c', "", "SCANCEL_CRON", "also jobs of scrontab, where the site asks for this"},
    {"ctld", 0, "", "", "send one request to the controller (as always)"},
    {"full", 'f', "", "SCANCEL_FULL", "signal the batch script, its children and the steps"},
    {"hurry", 'H', "", "", "tear down burst buffers without staging out"},
    {"interactive", 'i', "", "SCANCEL_INTERACTIVE", "ask before each job"},
    {"me", 0, "", "", "only your jobs"},
    {"name jobname", 'n', "NAME", "SCANCEL_NAME", "only jobs with this name"},
    {"nodelist", 'w', "HOSTS", "", "only jobs on these nodes; a list, or the path of a file"},
    {"partition", 'p', "PARTITION", "SCANCEL_PARTITION", "only jobs in this partition"},
    {"qos", 'q', "QOS", "SCANCEL_QOS", "only jobs with this quality of service"},
    {"quiet", 'Q', "", "", "no error for a job that has already ended"},
    {"reservation", 'R', "NAME", "", "only jobs in this reservation"},
    {"sibling", 0, "CLUSTER", "", "only take the jobs' copies from this cluster of the federation"},
    {"signal", 's', "SIGNAL", "", "send this signal instead of ending the job"},
    {"state", 't', "STATE", "SCANCEL_STATE", "only PENDING, RUNNING or SUSPENDED jobs"},
    {"user", 'u', "USER", "SCANCEL_USER", "only this user's jobs"},
    {"verbose", 'v', "", "SCANCEL_VERBOSE", "say what is done to each job"},
    {"wckey", 0, "WCKEY", "SCANCEL_WCKEY", "only jobs with this wckey"},
    kHelpOption,
    kUsageOption,
    kVersionOption,
};

constexpr std::string_view kFilterFlags[] = {"account", "me",          "name",  "nodelist", "partition",
                                             "qos",     "reservation", "state", "user",     "wckey"};

// "partition=debug user=bob"
std::string given_filters(const Arguments& arguments) {
  std::vector<std::string> filters;
  for (const auto flag : kFilterFlags) {
    if (arguments.has(flag))
      filters.push_back(flag == "me" ? "me" : format("{}={}", flag, printable(arguments.value(flag))));
  }
  return join(filters, " ");
}

Result<JobFilter> read_filter(const Arguments& arguments) {
  // An empty list would match every job, and `scancel -u "$UNSET"` must not.
  for (const auto flag : kFilterFlags) {
    if (flag != "me" && arguments.has(flag) && arguments.list(flag).empty()) return fail(format("--{} is empty", flag));
  }
  JobFilter filter{.users = arguments.list("user"),
                   .mine = arguments.has("me"),
                   .partitions = arguments.list("partition"),
                   .accounts = arguments.list("account"),
                   .qos = arguments.list("qos"),
                   .wckeys = arguments.list("wckey"),
                   .reservations = arguments.list("reservation")};
  if (arguments.has("name")) filter.names.emplace_back(arguments.value("name"));
  if (arguments.has("nodelist")) {
    auto nodes = read_node_filter(arguments.value("nodelist"));
    if (!nodes) return fail(nodes.error());
    filter.nodes = std::move(*nodes);
  }
  auto jobs = parse_job_refs(join(arguments.operands));
  if (!jobs) return fail(format("Invalid job id {}", printable(jobs.error().detail)));
  filter.jobs = std::move(*jobs);
  if (filter.jobs.empty() && (!arguments.operands.empty() || given_filters(arguments).empty())) {
    return fail("No job identification provided");
  }
  return filter;
}

// Slurm words these two refusals without the command's name.
bool read_state_and_signal(const Arguments& arguments, Cancel& request) {
  for (const auto& word : arguments.list("state")) {
    const auto state = parse_job_state(word);
    if (!state) {
      print_stderr(format("Invalid job state specified: {}\nValid job states are PENDING, RUNNING, and SUSPENDED",
                          printable(word)));
      return false;
    }
    request.filter.states.push_back(*state);
    if (*state == JobState::Pending) request.filter.states.push_back(JobState::Expediting);
    if (*state == JobState::Running) request.filter.states.push_back(JobState::Configuring);
  }
  if (arguments.has("signal") && !(request.signal = parse_signal(arguments.value("signal")))) {
    print_stderr(format("Unknown job signal: {}", printable(arguments.value("signal"))));
    return false;
  }
  return true;
}

bool is_confirmed(std::string_view question) {
  while (true) {
    print(question);
    const auto answer = read_input_line();
    if (!answer || istarts_with(trim(*answer), "n")) return false;
    if (istarts_with(trim(*answer), "y")) return true;
  }
}

// The jobs and steps that the user agrees to.
Result<std::vector<JobRef>> ask_for_each(Client& client, const Cancel& request) {
  auto filter = request.filter;
  if (filter.states.empty())
    filter.states = {JobState::Pending, JobState::Configuring, JobState::Running, JobState::Suspended};
  if (std::ranges::count(filter.states, JobState::Pending) > 0) {
    filter.states.insert(filter.states.end(),
                         {JobState::Expediting, JobState::SpecialExit, JobState::ReservationDeleted});
  }
  auto page = client.list_jobs(
      wire::ListJobs{.filter = filter,
                     .with_hidden = true,
                     .view = filter.jobs.empty() ? wire::FederationView::Local : wire::FederationView::Usual});
  if (!page && page.error().code == ErrorCode::InvalidJobId) return filter.jobs;
  if (!page) return fail(page.error());
  std::vector<JobRef> agreed;
  for (const auto& view : page->jobs) {
    const auto& job = *view.job;
    JobRef target{.id = job.array ? job.array->id : job.id, .tasks = job.array ? job.array->tasks : IndexSet{}};
    std::vector<std::optional<StepId>> steps;
    for (const auto& ref : filter.jobs) {
      if (names(ref, job) && std::ranges::count(steps, ref.step) == 0) steps.push_back(ref.step);
    }
    if (steps.empty()) steps.emplace_back();
    for (const auto& step : steps) {
      target.step = step;
      const auto question =
          format("{} {}_id={} name={} partition={} [y/n]? ", request.signal ? "Signal" : "Cancel",
                 step ? "step" : "job", to_string(target), printable(job.spec->name),
                 printable(job.allocation.partition.empty() ? job.spec->partitions : job.allocation.partition));
      if (is_confirmed(question)) agreed.push_back(target);
    }
  }
  return agreed;
}

bool is_gone(const Error& error) {
  return error.code == ErrorCode::InvalidJobId || error.code == ErrorCode::AlreadyDone;
}

// Ending what has already ended is no failure, and only -v mentions it.
int report(const Arguments& arguments, const Cancel& request, const std::vector<JobOutcome>& outcomes) {
  const bool verbose = arguments.has("verbose");
  const bool ends = request.signal.value_or(SIGKILL) == SIGKILL;
  int status = 0;
  for (const auto& [job, error] : outcomes) {
    const bool is_step = job.contains('.');
    const std::string_view kind = is_step ? "step" : "job";
    if (verbose) {
      print_notice(ends ? format("Terminating {} {}", kind, job)
                        : format("Signal {} to {} {}", *request.signal, kind, job));
    }
    if (!error) continue;
    const bool harmless = is_gone(*error) && (ends || request.filter.jobs.empty() || arguments.has("quiet"));
    if (verbose || !harmless) {
      print_error(format("Kill job error on {} id {}: {}", is_step ? "job step" : "job", job, describe(*error)));
    }
    if (!harmless) status = 1;
  }
  return status;
}

// Jobs are ended only if all of them took the comment.
Result<> set_admin_comment(Client& client, const JobFilter& filter, std::string_view comment) {
  const auto outcomes = client.ask<wire::Outcomes>(UpdateJobs{filter, {{"AdminComment", std::string(comment)}}});
  if (!outcomes) return fail(outcomes.error());
  for (const auto& [job, error] : outcomes->jobs) {
    if (error && !is_gone(*error) && error->code != ErrorCode::JobFinished) {
      return fail(format("Cannot set the AdminComment of job {}: {}", job, describe(*error)));
    }
  }
  return {};
}

Result<int> cancel(const Arguments& arguments, Cancel request) {
  Client client;
  if (arguments.has("interactive")) {
    auto agreed = ask_for_each(client, request);
    if (!agreed) return fail(agreed.error());
    if (agreed->empty()) return 0;
    request.filter.jobs = std::move(*agreed);
  }
  if (arguments.has("admin-comment"))
    SLUICE_TRY(set_admin_comment(client, request.filter, arguments.value("admin-comment")));
  const auto outcomes = client.ask<wire::Outcomes>(request);
  if (!outcomes) return fail(outcomes.error());
  if (outcomes->jobs.empty()) {
    if (const auto user = unknown_user(request.filter.users)) return fail(format("Invalid user name: {}", *user));
    if (arguments.has("verbose")) {
      print_error(format("No active jobs match ALL job filters, including: {}", given_filters(arguments)));
    }
  }
  return report(arguments, request, outcomes->jobs);
}

Result<int> run(const Arguments& arguments) {
  if (arguments.typed("quiet") && arguments.typed("verbose")) {
    return fail("don't specify both --verbose (-v) and --quiet (-Q)");
  }
  auto filter = read_filter(arguments);
  if (!filter) return fail(filter.error());
  Cancel request{.filter = std::move(*filter)};
  request.cron = arguments.has("cron");
  request.hurry = arguments.has("hurry");
  if (arguments.has("batch")) request.scope = SignalScope::Batch;
  if (arguments.has("full")) request.scope = SignalScope::Full;
  if (!read_state_and_signal(arguments, request)) return 1;
  request.sibling = to_lower(arguments.value("sibling"));
  if (arguments.has("sibling") && (request.sibling.empty() || request.filter.jobs.empty() || request.signal))
    return fail("--sibling needs a cluster and job ids, and takes no signal");
  // An id of a federation finds its cluster by itself. Any other means a different job on each cluster.
  const auto& jobs = request.filter.jobs;
  const bool finds_its_way = std::ranges::all_of(jobs, [](const JobRef& ref) { return origin_index(ref.id) != 0; });
  if (!jobs.empty() && !arguments.has("clusters")) return cancel(arguments, request);
  const auto list = list_clusters();
  if (!list) return fail(list.error());
  auto clusters = arguments.has("clusters") ? clusters_named(*list, arguments.value("clusters")) : federation_in(*list);
  if (!clusters) return fail(clusters.error());
  if (!jobs.empty() && clusters->size() > 1) {
    if (!finds_its_way) return fail("Only one cluster can be used at a time with job ids that are not a federation's");
    clusters->resize(1);
  }
  if (clusters->size() == 1 && clusters->front().relation == wire::Relation::Self) return cancel(arguments, request);
  return on_each_cluster(*clusters, [&] { return cancel(arguments, request); });
}

constexpr QueryCommand kScancel{"scancel [OPTIONS] [JOB[_TASK][.STEP]]...", kOptions, nullptr, run};
const Command kCommand{"scancel", [](int argc, char** argv) { return run_query_command(kScancel, argc, argv); }};

}  // namespace
}  // namespace sluice::cli
