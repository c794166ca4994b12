#include <algorithm>

#include "base/hostlist.h"
#include "cli/command.h"
#include "cli/query/arguments.h"
#include "cli/srun/job_link.h"
#include "cli/sstat/usage_fields.h"
#include "model/step.h"
#include "render/report.h"

namespace sluice::cli {
namespace {

constexpr OptionSyntax kOptions[] = {
    {"jobs", 'j', "JOB[.STEP],...", "", "running steps; for a job, its lowest"},
    {"allsteps", 'a', "", "", "all running steps of each job"},
    {"format fields", 'o', "FIELDS", "", "the columns, as JobID,MaxRSS%12"},
    {"helpformat", 'e', "", "", "list the fields"},
    {"pidformat", 'i', "", "", "a line for each node, with its processes"},
    {"noconvert", 0, "", "", "show sizes in their original units"},
    {"noheader", 'n', "", "", "no header"},
    {"parsable", 'p', "", "", "a | after each value"},
    {"parsable2", 'P', "", "", "a | between values"},
    {"verbose", 'v', "", "", "accepted; there is no more to say"},
    {kHelpOption.name, 'h', "", "", kHelpOption.help},
    kUsageOption,
    kVersionOption,
};

std::string field_list(const Arguments& arguments) {
  auto fields = arguments.all_values("format");
  if (arguments.has("pidformat")) fields += ",JobID,Nodelist,Pids";
  if (!fields.empty()) return fields;
  for (const auto* field : usage_fields()) {
    if (field->is_called("Nodelist")) break;
    fields += format(",{}", field->first_name());
  }
  return fields;
}

Result<std::vector<wire::StepUsage>> running_steps(const JobRef& ref, bool all) {
  auto answer = ask_job({{.job = ref}}, wire::ListUsage{ref.step});
  auto* usages = answer ? std::get_if<wire::StepUsages>(&*answer) : nullptr;
  if (usages == nullptr) {
    const auto why = answer ? Error{ErrorCode::Malformed} : answer.error();
    return fail(format("couldn't get steps for job {}: {}", to_string(ref), describe(why)));
  }
  auto& steps = usages->steps;
  std::ranges::sort(steps, {}, &wire::StepUsage::step);
  if (ref.step && steps.empty()) return fail(format("StepId={} not found running.", to_string(ref)));
  if (!ref.step && !all) steps.resize(!steps.empty() && steps.front().step < kInteractiveStep ? 1 : 0);
  if (steps.empty()) return fail(format("no steps running for job {}", to_string(ref)));
  return std::move(steps);
}

void print_step(const render::Report& report, JobRef ref, wire::StepUsage step, const Arguments& arguments) {
  ref.step = step.step;
  UsageRow row{
      to_string(ref), step.node_list, step.tasks, {.convert = !arguments.has("noconvert")}, step.cpu_frequency};
  std::string line;
  if (!arguments.has("pidformat")) {
    std::ranges::sort(step.tasks, {}, &wire::TaskUsage::rank);
    report.write(row, line);
    return print(line);
  }
  std::ranges::stable_sort(step.tasks, host_name_less, &wire::TaskUsage::node);
  for (auto first = step.tasks.begin(); first != step.tasks.end();) {
    const auto last = std::find_if(first, step.tasks.end(), [&](const auto& task) { return task.node != first->node; });
    row.nodes = first->node;
    row.tasks = {std::exchange(first, last), last};
    report.write(row, line);
    print(line);
  }
}

Result<int> show_usage(const Arguments& arguments) {
  if (arguments.has("helpformat")) return print(render::list_fields(usage_fields())), 0;
  render::ReportStyle style;
  if (arguments.has("parsable")) style.kind = render::ReportStyle::DelimitedWithLast;
  if (arguments.prefers("parsable2", "parsable")) style.kind = render::ReportStyle::Delimited;
  const auto report = render::Report::parse(field_list(arguments), usage_fields(), std::move(style));
  if (!report) return fail(report.error());
  const auto named = arguments.has("jobs") ? arguments.all_values("jobs") : join(arguments.operands);
  if (named.empty()) return fail("You didn't give me any jobs to stat.");
  const auto refs = parse_job_refs(named);
  if (!refs) return fail(format("Bad job/step specified: {}", printable(refs.error().detail)));
  if (!arguments.has("noheader")) print(report->header());
  int status = 0;
  for (const auto& ref : *refs) {
    auto steps = running_steps(ref, arguments.has("allsteps"));
    if (!steps) {
      print_error(describe(steps.error()));
      status = 1;
      continue;
    }
    for (auto& step : *steps) print_step(*report, ref, std::move(step), arguments);
  }
  return status;
}

int run_sstat(int argc, char** argv) {
  return run_query_command({"sstat [OPTION...] -j JOB[.STEP]", kOptions, nullptr, show_usage}, argc, argv);
}

const Command kSstat{"sstat", run_sstat};

}  // namespace
}  // namespace sluice::cli
