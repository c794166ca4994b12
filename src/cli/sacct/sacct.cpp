#include <set>

#include "base/time.h"
#include "cli/command.h"
#include "cli/query/common.h"
#include "cli/sacct/selection.h"
#include "render/job_fields.h"
#include "render/job_listing.h"
#include "render/report.h"

namespace sluice::cli::sacct {
namespace {

constexpr OptionSyntax kOptions[] = {
    {"accounts", 'A', "ACCOUNTS", "", "only jobs of these accounts"},
    {"allclusters", 'L', "", "", "accepted; there is one cluster"},
    {"allocations", 'X', "", "", "no steps"},
    {"allusers", 'a', "", "", "every user's jobs"},
    {"array", 0, "", "", "one line for each array task"},
    {"associations", 'x', "IDS"},
    {"batch-script", 'B', "", "", "show the scripts of the jobs that -j names"},
    {"brief", 'b', "", "", "the id, state and exit code"},
    kClustersOption,
    {"completion", 'c'},
    {"constraints", 'C', "FEATURES", "", "only jobs that asked for all of these"},
    {"delimiter", 0, "TEXT", "", "instead of | for -p and -P"},
    {"duplicates", 'D', "", "", "also the earlier runs of requeued jobs"},
    {"endtime", 'E', "TIME", "", "the end of the period"},
    {"env-vars", 0, "", "", "show the environments of the jobs that -j names"},
    {"expand-patterns", 0, "", "", "replace %j and the like in StdOut, StdErr and StdIn"},
    {"federation", 0, "", "", kNoFederation},
    {"file", 'f', "FILE"},
    {"flags", 'F', "FLAGS"},
    {"format fields", 'o', "FIELDS", "SACCT_FORMAT", "the columns: NAME[%[-]WIDTH],..."},
    {"group gid", 'g', "GROUPS", "", "only jobs of these groups"},
    {"helpformat help-fields", 'e', "", "", "list the fields"},
    {"helpreason", 0, "", "", "list the values of --reason"},
    {"helpstate", 0, "", "", "list the values of --state"},
    {"jobs", 'j', "JOBS", "", "only these jobs or steps"},
    kJsonOption,
    {"local", 0, "", "", kNoFederation},
    {"long", 'l', "", "", "many more columns"},
    {"name", 0, "NAMES", "", "only jobs with one of these names"},
    {"ncpus", 'I', "MIN[-MAX]", "", "only jobs that had so many CPUs"},
    {"nnodes", 'i', "MIN[-MAX]", "", "only jobs that had so many nodes"},
    {"noconvert", 0, "", "", "show sizes in their original units"},
    {"nodelist", 'N', "HOSTS", "", "only jobs that ran on these nodes"},
    {"noheader", 'n', "", "", "no header"},
    {"parsable", 'p', "", "", "a | after each value"},
    {"parsable2", 'P', "", "", "a | between values"},
    {"partition", 'r', "PARTITIONS", "", "only jobs in these partitions"},
    {"qos", 'q', "QOS", "", "only jobs with one of these qualities of service"},
    {"reason", 'R', "REASONS", "", "only jobs that one of these keeps from running"},
    {"starttime", 'S', "TIME", "", "the start of the period"},
    {"state", 's', "STATES", "", "only jobs that were in one of these states in the period"},
    {"timelimit-max", 'K', "TIME", "", "with -k, the longest time limit"},
    {"timelimit-min", 'k', "TIME", "", "only jobs with this time limit, or with -K at least this"},
    {"truncate", 'T', "", "", "cut times off at the edges of the period"},
    {"units", 0, "K|M|G|T|P", "", "show sizes in this unit"},
    {"use-local-uid", 0, "", "", "accepted; a user has one id"},
    {"user uid", 'u', "USERS", "", "only these users' jobs"},
    {"verbose", 'v', "", "", "say what the period is"},
    {"wckeys", 'W', "WCKEYS", "", "only jobs with one of these wckeys"},
    {"whole-hetjob", 0, "[yes|no]", "", "whether naming a component names all of its job"},
    kYamlOption,
    {kHelpOption.name, 'h', "", "", kHelpOption.help},
    kUsageOption,
    kVersionOption,
};

constexpr std::string_view kDefaultFields = "JobID,JobName,Partition,Account,AllocCPUS,State,ExitCode";
constexpr std::string_view kBriefFields = "JobID,State,ExitCode";
constexpr std::string_view kLongFields =
    "JobID,JobIDRaw,JobName,Partition,MaxVMSize,MaxVMSizeNode,MaxVMSizeTask,AveVMSize,MaxRSS,MaxRSSNode,MaxRSSTask,"
    "AveRSS,MaxPages,MaxPagesNode,MaxPagesTask,AvePages,MinCPU,MinCPUNode,MinCPUTask,AveCPU,NTasks,AllocCPUS,Elapsed,"
    "State,ExitCode,AveCPUFreq,ReqCPUFreqMin,ReqCPUFreqMax,ReqCPUFreqGov,ReqMem,ConsumedEnergy,MaxDiskRead,"
    "MaxDiskReadNode,MaxDiskReadTask,AveDiskRead,MaxDiskWrite,MaxDiskWriteNode,MaxDiskWriteTask,AveDiskWrite,ReqTRES,"
    "AllocTRES,TRESUsageInAve,TRESUsageInMax,TRESUsageInMaxNode,TRESUsageInMaxTask,TRESUsageInMin,TRESUsageInMinNode,"
    "TRESUsageInMinTask,TRESUsageInTot,TRESUsageOutMax,TRESUsageOutMaxNode,TRESUsageOutMaxTask,TRESUsageOutAve,"
    "TRESUsageOutTot";

Result<render::Report> read_report(const Arguments& arguments) {
  auto fields = arguments.typed("format") ? arguments.all_values("format") : std::string();
  if (arguments.has("brief")) fields += format(",{}", kBriefFields);
  if (arguments.has("long")) fields += format(",{}", kLongFields);
  if (fields.empty()) fields = arguments.value("format", kDefaultFields);
  render::ReportStyle style{.delimiter = std::string(arguments.value("delimiter", "|"))};
  if (arguments.has("parsable")) style.kind = render::ReportStyle::DelimitedWithLast;
  if (arguments.prefers("parsable2", "parsable")) style.kind = render::ReportStyle::Delimited;
  return render::Report::parse(fields, render::accounting_fields(), std::move(style));
}

Result<render::Units> read_units(const Arguments& arguments) {
  const auto unit = to_upper(arguments.value("units"));
  if (arguments.has("units") && (unit.empty() || !std::string_view("KMGTP").contains(unit[0]))) {
    return fail(format("Invalid unit type '{}'. Possible options are 'KMGTP'", printable(unit)));
  }
  return render::Units{.convert = !arguments.has("noconvert"), .fixed = unit.empty() ? '\0' : unit[0]};
}

std::optional<std::string> list_of_values(const Arguments& arguments) {
  if (arguments.has("helpformat")) return render::list_fields(render::accounting_fields());
  if (arguments.has("helpstate")) return join(split_copy(known_job_states()), "\n") + "\n";
  if (!arguments.has("helpreason")) return std::nullopt;
  std::string reasons;
  const auto no_reason = reason_name(Reason{UINT8_MAX});
  for (std::uint8_t reason = 0; reason_name(Reason{reason}) != no_reason; ++reason) {
    reasons.append(reason_name(Reason{reason})) += '\n';
  }
  return reasons;
}

// An array has one script and one environment.
Result<int> print_submitted_texts(Client& client, const std::vector<JobView>& jobs, bool environment) {
  std::set<JobId> shown;
  for (const auto& view : jobs) {
    const auto id = view.job->array ? view.job->array->id : view.job->id;
    if (!shown.insert(id).second) continue;
    const auto script = client.ask<wire::Script>(wire::GetScript{{id}, environment});
    if (!script && script.error().code != ErrorCode::ScriptMissing) return fail(script.error());
    print(environment ? format("Environment used for {} (must be batch to display)\n", id)
                      : format("Batch Script for {}\n", id));
    print(format("{:-<80}\n{}", "", script ? script->text : "NONE\n"));
  }
  return 0;
}

void print_rows(const Arguments& arguments, const Selection& selection, const render::Report& report,
                const render::Context& context, wire::JobPage& page) {
  const bool each_task = arguments.has("array");
  const auto clip = arguments.has("truncate") ? selection.period() : render::Period{};
  if (!each_task) render::fold_pending_tasks(page.jobs);
  std::vector<render::JobRow> rows;
  rows.reserve(page.jobs.size());
  for (const auto& view : page.jobs) rows.emplace_back(view, context);
  std::string line;
  const auto print_job = [&](const render::JobRow& job) {
    const auto steps = render::steps_of(job.job, page.steps);
    const auto print_row = [&](const StepRecord* step) {
      report.write(render::AccountingRow{job, steps, step, clip}, line);
      print(line);
    };
    if (selection.shows_job(job.job)) print_row(nullptr);
    for (const auto& step : steps) {
      if (selection.shows_step(job.job, step)) print_row(&step);
    }
  };
  if (!arguments.has("noheader")) print(report.header());
  render::visit_sorted(std::move(rows), read_sort("JobArrayID,RestartCnt", render::job_fields()), each_task, print_job);
}

Result<int> run(const Arguments& arguments) {
  if (const auto values = list_of_values(arguments)) {
    print(*values);
    return 0;
  }
  if (!arguments.operands.empty())
    return fail(format("Unknown arguments: {}", printable(join(arguments.operands, " "))));
  const bool shows_texts = arguments.has("batch-script") || arguments.has("env-vars");
  if (shows_texts && arguments.value("jobs").empty())
    return fail("--batch-script and --env-vars need the jobs, with -j");
  if (arguments.has("batch-script") && arguments.has("env-vars"))
    return fail("--batch-script and --env-vars exclude each other");
  auto context = make_context();
  const auto report = read_report(arguments);
  if (!report) return fail(report.error());
  const auto units = read_units(arguments);
  if (!units) return fail(units.error());
  const auto selection = Selection::read(arguments, context.now);
  if (!selection) return fail(selection.error());
  if (arguments.has("verbose")) {
    const auto [since, until] = selection->period();
    print_notice(
        format("Jobs in the period from {} to {}", format_instant(since, "Epoch 0"), format_instant(until, "now")));
  }
  Client client;
  auto cluster = confirm_cluster(client, arguments, report->shows("Cluster"));
  if (!cluster) return fail(cluster.error());
  context.cluster = std::move(*cluster);
  context.units = *units;
  context.expand_patterns = arguments.has("expand-patterns");
  auto page = selection->fetch(client, context);
  if (!page) return fail(page.error());
  if (shows_texts) return print_submitted_texts(client, page->jobs, arguments.has("env-vars"));
  print_rows(arguments, *selection, *report, context, *page);
  return 0;
}

constexpr QueryCommand kSacct{"sacct [OPTIONS]", kOptions, nullptr, run};
const Command kCommand{"sacct", [](int argc, char** argv) { return run_query_command(kSacct, argc, argv); }};

}  // namespace
}  // namespace sluice::cli::sacct
