// sluice cloud: what the cluster owns in its cloud.
#include "wire/cloud.h"

#include <algorithm>
#include <chrono>
#include <thread>

#include "cli/cloud/cost.h"
#include "cli/query/common.h"
#include "wire/codec.h"

namespace sluice::cli {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using wire::CloudStatus;
using wire::CloudVerb;

constexpr auto kSurveyPatience = 60s;
constexpr auto kCleanupPatience = 30min;

constexpr OptionSyntax kOptions[] = {
    {"yes", 'y', "", "", "clean up without asking"},
    {kHelpOption.name, 'h', "", "", kHelpOption.help},
};

std::string verbs_help() {
  return "  sluice cloud status          the node sets, and all that the cluster owns in its project\n"
         "  sluice cloud cleanup         show that, stop every set, and remove it\n"
         "  sluice cloud resume [SETS]   try stopped sets again\n"
         "  sluice cloud repair NODES    replace their VMs once they are idle\n"
         "  sluice cloud cost [OPTIONS]  what jobs have cost; it has its own --help\n"
         "  sluice cloud script SET      the startup script of the set's VMs\n"
         "  sluice cloud notice NODE     tell its jobs that it is being preempted\n";
}

Result<CloudStatus> ask(Client& client, CloudVerb verb, std::string names = {}) {
  const auto reply =
      client.ask<wire::CloudAnswer>(wire::AskCloud{wire::encode(wire::CloudQuestion{verb, std::move(names)})});
  return reply ? wire::decode<CloudStatus>(reply->answer) : fail(reply.error());
}

// After a survey that began later than this call.
Result<CloudStatus> fresh_status(Client& client) {
  const auto before = ask(client, CloudVerb::Survey);
  if (!before) return before;
  const auto deadline = Clock::now() + kSurveyPatience;
  for (auto pause = 5ms;; pause = std::min(2 * pause, 1000ms)) {
    std::this_thread::sleep_for(pause);
    auto status = ask(client, CloudVerb::Status);
    if (!status || status->surveys_done > (status->epoch == before->epoch ? before->surveys_begun : 0)) return status;
    if (Clock::now() < deadline) continue;
    status->survey_failure = "the listing is taking too long";
    return status;
  }
}

void print_table(const std::vector<std::vector<std::string>>& rows) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const auto& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column)
      widths[column] = std::max(widths[column], row[column].size());
  }
  for (const auto& row : rows) {
    std::string line;
    for (std::size_t column = 0; column < row.size(); ++column)
      line += format("{:{}} ", row[column].empty() ? "-" : row[column], widths[column]);
    print(format("{}\n", trim(line)));
  }
}

void print_resources(const CloudStatus& status) {
  if (!status.survey_failure.empty()) print(format("There may be more than is listed: {}\n", status.survey_failure));
  if (status.resources.empty()) return print(format("The cluster owns nothing in project {}.\n", status.project));
  std::vector<std::vector<std::string>> rows{{"KIND", "NAME", "LOCATION", "TYPE", "STATE"}};
  for (const auto& [kind, name, location, type, state] : status.resources)
    rows.push_back({kind, name, location, type, state});
  print_table(rows);
}

Result<int> show_status(Client& client) {
  const auto status = fresh_status(client);
  if (!status) return fail(status.error());
  std::vector<std::vector<std::string>> rows{{"SET", "NODES", "VMS", "PER_HOUR", "THIS_MONTH", "STATE", "CAUSE"}};
  for (const auto& set : status->sets) {
    rows.push_back({set.name, std::to_string(set.nodes), std::to_string(set.vms), format_money(set.hourly_cost),
                    format_money(set.month_cost), set.state, set.cause});
  }
  print_table(rows);
  if (status->monthly_budget)
    print(format("This month has cost {} of {}.\n", format_money(status->month_cost),
                 format_money(*status->monthly_budget)));
  print("\n");
  print_resources(*status);
  return 0;
}

Result<int> clean_up(Client& client, bool is_sure) {
  auto status = fresh_status(client);
  if (!status) return fail(status.error());
  print_resources(*status);
  if (!is_sure) {
    print("Stop every set and remove all of this? Jobs on these VMs are requeued, or fail. [y/N] ");
    const auto answer = to_lower(trim(read_input_line().value_or("")));
    if (answer != "y" && answer != "yes") return fail("nothing was removed");
  }
  SLUICE_TRY(ask(client, CloudVerb::Cleanup));
  flush_output();
  const auto deadline = Clock::now() + kCleanupPatience;
  for (auto pause = 50ms; (status = fresh_status(client)); pause = std::min(2 * pause, 5000ms)) {
    if (status->resources.empty() && status->survey_failure.empty()) {
      print("All is removed. The sets stay stopped until 'sluice cloud resume'.\n");
      return 0;
    }
    if (status->resources.empty() || !status->removal_failure.empty() || Clock::now() > deadline) {
      print_resources(*status);
      return fail(status->removal_failure.empty() ? "not all is known to be removed; the controller goes on trying"
                                                  : status->removal_failure);
    }
    std::this_thread::sleep_for(pause);
  }
  return fail(status.error());
}

Result<int> run(const Arguments& arguments) {
  constexpr std::pair<std::string_view, CloudVerb> kNaming[] = {{"resume", CloudVerb::Resume},
                                                                {"repair", CloudVerb::Repair},
                                                                {"notice", CloudVerb::Notice},
                                                                {"script", CloudVerb::Script}};
  const auto& words = arguments.operands;
  const auto verb = words.empty() ? "status" : to_lower(words.front());
  if (verb != "cleanup" && arguments.has("yes")) return fail("only 'sluice cloud cleanup' takes --yes");
  Client client;
  if (words.size() <= 1 && verb == "status") return show_status(client);
  if (words.size() == 1 && verb == "cleanup") return clean_up(client, arguments.has("yes"));
  const auto* naming = std::ranges::find(kNaming, verb, &std::pair<std::string_view, CloudVerb>::first);
  if (naming == std::end(kNaming) || (words.size() == 1 && verb != "resume"))
    return fail(format("wrong arguments '{}'; see --help", printable(join(words, " "))));
  const auto status = ask(client, naming->second, join(std::span(words).subspan(1)));
  if (!status) return fail(status.error());
  print(status->script);
  return 0;
}

int run_cloud(int argc, char** argv) {
  if (argc > 1 && iequals(argv[1], "cost")) return run_cloud_cost(argc - 1, argv + 1);
  return run_query_command({"sluice cloud [VERB] [NAMES]", kOptions, verbs_help, run}, argc, argv);
}

const Command kCommand{"cloud", run_cloud, "show and remove the cluster's VMs, and what they have cost"};

}  // namespace
}  // namespace sluice::cli
