#include "base/time.h"
#include "cli/command.h"
#include "cli/query/common.h"
#include "documents/history_stream.h"
#include "render/explanation.h"

namespace sluice::cli {
namespace {

constexpr OptionSyntax kOptions[] = {{kHelpOption.name, 'h', "", "", kHelpOption.help}};

// For one of the caller's own jobs that has left the queue.
Result<Explanation> recall(Client& client, const JobRef& ref) {
  JobPtr shown;  // The first that did not complete, else the last.
  SLUICE_TRY(documents::stream_history(
      client, {.filter = {.jobs = {ref}, .mine = true}}, [] { return true; },
      [&](const documents::Attempt& attempt) {
        if (!shown || shown->state == JobState::Completed) shown = attempt.job;
      }));
  if (!shown) return fail(ErrorCode::InvalidJobId, to_string(ref));
  return Explanation{{.job = shown, .reason = shown->reason}, wall_clock()};
}

Result<int> run(const Arguments& arguments) {
  if (arguments.operands.size() != 1) return fail("name one job");
  const auto ref = parse_job_ref(arguments.operands[0]);
  if (!ref) return fail(ErrorCode::InvalidJobId, printable(arguments.operands[0]));
  if (ref->step) return fail(format("{} is a step; name its job", to_string(*ref)));
  Client client;
  auto explanation = client.ask<Explanation>(wire::ExplainJob{*ref});
  if (!explanation && explanation.error().code == ErrorCode::InvalidJobId) explanation = recall(client, *ref);
  SLUICE_TRY(explanation);
  Result<wire::LicenseList> licenses;
  if (explanation->job.reason == Reason::Licenses) licenses = client.ask<wire::LicenseList>(wire::ListLicenses{});
  SLUICE_TRY(licenses);
  print(render::explanation_text(*explanation, licenses->all));
  return 0;
}

constexpr QueryCommand kWhy{"sluice why JOB[_TASK | +COMPONENT]", kOptions, nullptr, run};
const Command kCommand{"why", [](int argc, char** argv) { return run_query_command(kWhy, argc, argv); },
                       "say what a job waits for, and what would start it sooner"};

}  // namespace
}  // namespace sluice::cli
