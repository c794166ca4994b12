#include "cli/command.h"
#include "cli/query/common.h"
#include "documents/one_job.h"

namespace sluice::cli {
namespace {

constexpr OptionSyntax kOptions[] = {{kHelpOption.name, 'h', "", "", kHelpOption.help}};

Result<int> run(const Arguments& arguments) {
  if (arguments.operands.size() != 1) return fail("name one job");
  const auto ref = parse_job_ref(arguments.operands[0]);
  if (!ref) return fail(ErrorCode::InvalidJobId, printable(arguments.operands[0]));
  if (ref->step) return fail(format("{} is a step; name its job", to_string(*ref)));
  Client client;
  const auto explained = documents::explain_job(client, *ref, true);
  SLUICE_TRY(explained);
  print(explained->text);
  return 0;
}

constexpr QueryCommand kWhy{"sluice why JOB[_TASK | +COMPONENT]", kOptions, nullptr, run};
const Command kCommand{"why", [](int argc, char** argv) { return run_query_command(kWhy, argc, argv); },
                       "say what a job waits for, and what would start it sooner"};

}  // namespace
}  // namespace sluice::cli
