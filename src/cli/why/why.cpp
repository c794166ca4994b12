#include "cli/command.h"
#include "cli/health/health_text.h"
#include "cli/query/common.h"
#include "documents/health.h"
#include "documents/one_job.h"

namespace sluice::cli {
namespace {

constexpr OptionSyntax kOptions[] = {{kHelpOption.name, 'h', "", "", kHelpOption.help}};

Result<int> explain_nodes(const std::string& nodes) {
  Client client;
  const auto listing = documents::read_health(client, {nodes});
  if (!listing && listing.error().code == ErrorCode::InvalidNodeName) {
    return fail(format("{} is neither a job nor a node", printable(nodes)));
  }
  SLUICE_TRY(listing);
  print(describe_node_health(*listing));
  return 0;
}

Result<int> run(const Arguments& arguments) {
  if (arguments.operands.size() != 1) return fail("name one job, or some nodes");
  const auto ref = parse_job_ref(arguments.operands[0]);
  if (!ref && !arguments.operands[0].empty()) return explain_nodes(arguments.operands[0]);
  if (!ref) return fail(ErrorCode::InvalidJobId, printable(arguments.operands[0]));
  if (ref->step) return fail(format("{} is a step; name its job", to_string(*ref)));
  Client client;
  const auto explained = documents::explain_job(client, *ref, true);
  SLUICE_TRY(explained);
  print(explained->text);
  return 0;
}

constexpr QueryCommand kWhy{"sluice why JOB[_TASK | +COMPONENT] | NODES", kOptions, nullptr, run};
const Command kCommand{"why", [](int argc, char** argv) { return run_query_command(kWhy, argc, argv); },
                       "say what a job waits for and what would start it sooner, or what ails a node"};

}  // namespace
}  // namespace sluice::cli
