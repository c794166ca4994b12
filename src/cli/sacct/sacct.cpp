#include <set>

#include "base/time.h"
#include "cli/command.h"
#include "cli/query/common.h"
#include "cli/query/data_output.h"
#include "cli/sacct/listing.h"
#include "cli/sacct/options.h"
#include "cli/sacct/sources.h"
#include "documents/past_jobs.h"
#include "render/report.h"

namespace sluice::cli::sacct {
namespace {

constexpr OptionSyntax kOwnOptions[] = {
    {"batch-script", 'B', "", "", "show the scripts of the jobs that -j names"},
    {"brief", 'b', "", "", "the id, state and exit code"},
    {"completion", 'c', "", "", "what the completion log has: each run that has ended, and no steps"},
    {"delimiter", 0, "TEXT", "", "instead of | for -p and -P"},
    {"env-vars", 0, "", "", "show the environments of the jobs that -j names"},
    {"file", 'f', "FILE"},
    {"format fields", 'o', "FIELDS", "SACCT_FORMAT", "the columns: NAME[%[-]WIDTH],..."},
    {"helpreason", 0, "", "", "list the values of --reason"},
    {"helpstate", 0, "", "", "list the values of --state"},
    kJsonOption,
    {"long", 'l', "", "", "many more columns"},
    {"parsable", 'p', "", "", "a | after each value"},
    {"parsable2", 'P', "", "", "a | between values"},
    {"verbose", 'v', "", "", "say what the period is"},
    kYamlOption,
};

constexpr std::string_view kDefaultFields = "JobID,JobName,Partition,Account,AllocCPUS,State,ExitCode";
constexpr std::string_view kCompletionFields = "JobID,UID,JobName,Partition,NNodes,NodeList,State,End";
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
  if (fields.empty())
    fields = arguments.value("format", arguments.has("completion") ? kCompletionFields : kDefaultFields);
  render::ReportStyle style{.delimiter = std::string(arguments.value("delimiter", "|"))};
  if (arguments.has("parsable")) style.kind = render::ReportStyle::DelimitedWithLast;
  if (arguments.prefers("parsable2", "parsable")) style.kind = render::ReportStyle::Delimited;
  return render::Report::parse(fields, render::accounting_fields(), std::move(style));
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
Result<int> print_submitted_texts(Client& client, const documents::HistorySelection& selection,
                                  render::Context& context, bool environment) {
  std::set<JobId> ids;
  SLUICE_TRY(list_rows(client, selection, context, [&](const auto& row) { ids.insert(row.job.base_id()); }));
  for (const JobId id : ids) {
    const auto script = client.ask<wire::Script>(wire::GetScript{{id}, environment});
    if (!script && script.error().code != ErrorCode::ScriptMissing) return fail(script.error());
    print(environment ? format("Environment used for {} (must be batch to display)\n", id)
                      : format("Batch Script for {}\n", id));
    print(format("{:-<80}\n{}", "", script ? script->text : "NONE\n"));
  }
  return 0;
}

Result<int> print_rows(Client& client, const documents::HistorySelection& selection, render::Context& context,
                       const render::Report& report, bool& with_header, bool only_ended) {
  // Not before the first answer, so that a failure prints nothing.
  const auto print_header = [&] {
    if (std::exchange(with_header, false)) print(report.header());
  };
  std::string line;
  SLUICE_TRY(list_rows(client, selection, context, [&](const render::AccountingRow& row) {
    if (only_ended && !is_over(row.job.job.state)) return;
    print_header();
    report.write(row, line);
    print(line);
  }));
  print_header();
  return 0;
}

Result<int> print_data(Client& client, const Arguments& arguments, const DataOutput& output,
                       documents::HistorySelection selection) {
  if (arguments.has("env-vars")) return fail("--env-vars has no place in --json or --yaml");
  auto reply = output.reply();
  const auto filter = selection.query().filter;
  const auto listed = documents::write_past_jobs(client, {std::move(selection), arguments.has("batch-script")}, reply);
  SLUICE_TRY(listed);
  if (!listed->found) SLUICE_TRY(check_names(client, filter));
  return 0;
}

Result<int> run(const Arguments& arguments) {
  if (const auto values = list_of_values(arguments)) {
    print(*values);
    return 0;
  }
  const bool shows_texts = arguments.has("batch-script") || arguments.has("env-vars");
  if (shows_texts && arguments.value("jobs").empty())
    return fail("--batch-script and --env-vars need the jobs, with -j");
  if (arguments.has("batch-script") && arguments.has("env-vars"))
    return fail("--batch-script and --env-vars exclude each other");
  const auto report = read_report(arguments);
  if (!report) return fail(report.error());
  auto selection = read_selection(arguments);
  if (!selection) return fail(selection.error());
  selection->shows_reasons = report->shows("Reason");
  if (const auto& query = selection->query(); arguments.has("verbose")) {
    print_notice(format("Jobs Eligible in the time window from {} to {}", format_instant(query.since, "Epoch 0"),
                        format_instant(query.until, "now")));
  }
  bool with_header = !arguments.has("noheader");
  return from_each_cluster(arguments, *selection, [&](Client& client, const auto& own) -> Result<int> {
    auto context = read_context(client, arguments, true);
    if (!context) return fail(context.error());
    const auto data = read_data_output(client, arguments);
    SLUICE_TRY(data);
    if (*data && arguments.has("completion")) return fail("--completion has no place in --json or --yaml");
    if (*data) return print_data(client, arguments, **data, own);
    if (shows_texts) return print_submitted_texts(client, own, *context, arguments.has("env-vars"));
    return print_rows(client, own, *context, *report, with_header, arguments.has("completion"));
  });
}

int run_sacct(int argc, char** argv) {
  return run_query_command({"sacct [OPTIONS]", options_with(kOwnOptions), nullptr, run}, argc, argv);
}

const Command kCommand{"sacct", run_sacct};

}  // namespace
}  // namespace sluice::cli::sacct
