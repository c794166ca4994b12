// sluice plan, apply, rollback, drift and versions
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <cstdlib>

#include "base/file.h"
#include "base/process.h"
#include "base/time.h"
#include "cli/query/common.h"
#include "cli/versions/report_text.h"
#include "versions/definition.h"
#include "wire/codec.h"

namespace sluice::cli {
namespace {

using wire::VersionOrder;
using wire::VersionReport;
using From = VersionOrder::From;

constexpr int kDiffers = 2;
constexpr int kUnconfirmed = 3;
constexpr useconds_t kPollUs = 20'000;

constexpr OptionSyntax kPrune{"prune", 0, "", "",
                              "also remove the accounts, limits, QOS and reservations that are not declared"};
constexpr OptionSyntax kOwnFiles{"own-files", 0, "", "", "take the controller's own files, and have them rule again"};
constexpr OptionSyntax kAs{"as", 0, "DIR", "", "take an Include beneath DIR to mean the file beside FILE"};
constexpr OptionSyntax kMessage{"message", 'm', "TEXT", "", "what 'sluice versions' shows beside it"};
constexpr OptionSyntax kIfVersion{"if-version", 0, "NUMBER", "", "fail unless that version is in force; 0 is none"};
constexpr OptionSyntax kWait{"wait", 0, "SECONDS", "", "how long connected nodes have to confirm it; else 30"};
constexpr OptionSyntax kJson{"json", 0, "", "", "print one JSON object"};
constexpr OptionSyntax kHelp{kHelpOption.name, 'h', "", "", kHelpOption.help};

constexpr std::array kPlanOptions{kPrune, kAs, kOwnFiles, kJson, kHelp};
constexpr std::array kApplyOptions{kPrune, kAs, kOwnFiles, kMessage, kIfVersion, kWait, kJson, kHelp};
constexpr std::array kRollbackOptions{
    kPrune, OptionSyntax{"dry-run", 'n', "", "", "only show the plan"}, kMessage, kIfVersion, kWait, kJson, kHelp};
constexpr std::array kListOptions{kJson, kHelp};

// A folder stands for its slurm.conf. An Include may name the folder, so the path becomes absolute.
Result<std::string> find_files(const Arguments& arguments) {
  std::string path(arguments.operands.empty() ? environment_value("SLURM_CONF").value_or("/etc/slurm/slurm.conf")
                                              : arguments.operands.front());
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) return fail_errno(printable(path));
  if (S_ISDIR(status.st_mode)) path = resolve_path(path, "slurm.conf");
  if (path.starts_with('/')) return path;
  std::array<char, PATH_MAX> folder{};
  if (::realpath(std::string(folder_of(path)).c_str(), folder.data()) == nullptr) return fail_errno(printable(path));
  return resolve_path(folder.data(), file_name_of(path));
}

Result<Sources> read_sources(const std::string& path, std::string_view home) {
  auto definition = versions::read_files(path, home);
  const auto sound = config::check_for_daemon(definition.loaded);
  for (const auto& problem : definition.loaded.problems) {
    const bool stops = problem.severity == config::Severity::Error || problem.unenforced;
    if (stops || (sound && problem.severity == config::Severity::Warning)) print_stderr(describe(problem));
  }
  for (const auto& fault : definition.script_faults) print_stderr(printable(format("{}: error: {}", path, fault)));
  if (!sound || !definition.script_faults.empty()) return fail("the files are refused, and nothing has changed");
  return std::move(definition.reading.sources);
}

Result<std::uint64_t> read_number(std::string_view what, std::string_view text) {
  const auto number = parse_number<std::uint32_t>(text);
  if (!number) return fail(format("{} must be a number, not '{}'", what, printable(text)));
  return *number;
}

Result<VersionOrder> order_from_options(const Arguments& arguments) {
  if (arguments.operands.size() > 1) return fail("too many arguments; see --help");
  VersionOrder order{.prune = arguments.has("prune"), .message = std::string(arguments.value("message"))};
  if (!arguments.has("if-version")) return order;
  const auto expected = read_number("--if-version", arguments.value("if-version"));
  SLUICE_TRY(expected);
  order.expected = *expected;
  return order;
}

Result<VersionOrder> order_for_files(const Arguments& arguments) {
  auto order = order_from_options(arguments);
  SLUICE_TRY(order);
  if (arguments.has("own-files")) {
    if (!arguments.operands.empty()) return fail("--own-files takes no file");
    order->from = From::OwnFiles;
    return order;
  }
  const auto path = find_files(arguments);
  auto sources = path ? read_sources(*path, arguments.value("as")) : fail(path.error());
  SLUICE_TRY(sources);
  order->sources = std::move(*sources);
  return order;
}

Result<VersionReport> exchange(Client& client, RequestBody request) {
  const auto answer = client.ask<wire::VersionsAnswer>(std::move(request));
  auto report = answer ? wire::decode<VersionReport>(answer->answer) : fail(answer.error());
  SLUICE_TRY(report);
  for (const auto& warning : report->warnings) print_notice("warning: " + printable(warning));
  return report;
}

Result<VersionReport> ask(Client& client, const wire::VersionQuestion& question) {
  return exchange(client, wire::AskVersions{wire::encode(question)});
}

std::string ruler_of(const VersionReport& report) {
  return report.in_force == 0 ? "The controller's own files are" : format("Version {} is", report.in_force);
}

void show(const Arguments& arguments, const VersionReport& report, const std::string& text) {
  print(arguments.has("json") ? report_json(report) : text);
}

Result<int> show_plan(const Arguments& arguments, VersionOrder order) {
  Client client;
  const auto report = ask(client, {std::move(order)});
  SLUICE_TRY(report);
  const auto count = report->change_count;
  show(arguments, *report,
       count == 0 ? "No changes.\n" : format("{}{}.\n", changes_text(*report), counted(count, "change")));
  return count == 0 ? 0 : kDiffers;
}

// A later version ends the wait too.
Result<> await_nodes(Client& client, VersionReport& report, Seconds patience) {
  for (const Instant deadline = wall_clock() + patience; report.nodes_behind.count != 0 && wall_clock() <= deadline;) {
    ::usleep(kPollUs);
    auto now = ask(client, {});
    SLUICE_TRY(now);
    report.nodes_confirmed = now->nodes_confirmed;
    report.nodes_behind = std::move(now->nodes_behind);
    report.nodes_away = std::move(now->nodes_away);
    report.nodes_failed = std::move(now->nodes_failed);
    report.node_fault = std::move(now->node_fault);
  }
  return {};
}

Result<int> carry_out(const Arguments& arguments, const VersionOrder& order) {
  const auto patience = read_number("--wait", arguments.value("wait", "30"));
  SLUICE_TRY(patience);
  Client client;
  auto report = exchange(client, wire::ApplyVersion{wire::encode(order)});
  SLUICE_TRY(report);
  if (report->change_count == 0) {
    show(arguments, *report, format("No changes. {} in force.\n", ruler_of(*report)));
    return 0;
  }
  const auto waited = *patience == 0 ? Result<>() : await_nodes(client, *report, static_cast<Seconds>(*patience));
  if (!waited) print_error(describe(waited.error()));
  show(arguments, *report, format("{}{} in force.\n{}", changes_text(*report), ruler_of(*report), nodes_text(*report)));
  return *patience != 0 && report->nodes_behind.count + report->nodes_failed.count != 0 ? kUnconfirmed : 0;
}

Result<int> plan(const Arguments& arguments) {
  auto order = order_for_files(arguments);
  return order ? show_plan(arguments, std::move(*order)) : fail(order.error());
}

Result<int> apply(const Arguments& arguments) {
  const auto order = order_for_files(arguments);
  return order ? carry_out(arguments, *order) : fail(order.error());
}

Result<int> roll_back(const Arguments& arguments) {
  auto order = order_from_options(arguments);
  SLUICE_TRY(order);
  const auto number = arguments.operands.empty() ? 0 : read_number("the version", arguments.operands.front());
  SLUICE_TRY(number);
  order->from = arguments.operands.empty() ? From::Previous : From::Number;
  order->number = *number;
  return arguments.has("dry-run") ? show_plan(arguments, std::move(*order)) : carry_out(arguments, *order);
}

Result<int> show_drift(const Arguments& arguments) {
  if (!arguments.operands.empty()) return fail("it takes no arguments");
  Client client;
  const auto report = ask(client, {VersionOrder{.from = From::InForce}});
  SLUICE_TRY(report);
  auto text = format("{} in force.\n{}", ruler_of(*report), nodes_text(*report));
  const bool is_edited = !report->edited_files.empty();
  if (is_edited) text += format("{} or a file beside it has been edited since.\n", printable(report->edited_files));
  if (report->change_count != 0) text += "Putting it in force again would change:\n" + changes_text(*report);
  const bool drifts = is_edited || report->change_count + report->nodes_behind.count + report->nodes_failed.count != 0;
  show(arguments, *report, drifts ? text : text + "No drift.\n");
  return drifts ? kDiffers : 0;
}

Result<int> list_versions(const Arguments& arguments) {
  if (!arguments.operands.empty()) return fail("it takes no arguments");
  Client client;
  const auto report = ask(client, {.with_history = true});
  SLUICE_TRY(report);
  show(arguments, *report, history_text(*report));
  return 0;
}

constexpr QueryCommand kPlan{"sluice plan [OPTIONS] [FILE]", kPlanOptions,
                             [] {
                               return std::string(
                                   "FILE is a slurm.conf or its folder; else SLURM_CONF, or /etc/slurm/slurm.conf.\n"
                                   "The status is 0 for no change, 2 for changes and 1 for an error.\n");
                             },
                             plan};
constexpr QueryCommand kApply{
    "sluice apply [OPTIONS] [FILE]", kApplyOptions,
    [] {
      return std::string(
          "FILE is as for 'sluice plan'. The status is 1 for an error, and 3 if the version is in\n"
          "force but a connected node has not confirmed it.\n");
    },
    apply};
constexpr QueryCommand kRollback{
    "sluice rollback [OPTIONS] [VERSION]", kRollbackOptions,
    [] { return std::string("Applies that version, or else the one before, under a new number.\n"); }, roll_back};
constexpr QueryCommand kDrift{
    "sluice drift [OPTIONS]", kListOptions,
    [] { return std::string("The status is 0 for no drift, 2 for drift and 1 for an error.\n"); }, show_drift};
constexpr QueryCommand kVersions{"sluice versions [OPTIONS]", kListOptions,
                                 [] { return std::string("A star marks the one in force.\n"); }, list_versions};

template <const QueryCommand& Verb>
int run(int argc, char** argv) {
  return run_query_command(Verb, argc, argv);
}

const Command kPlanCommand{"plan", run<kPlan>, "show what applying a configuration would change"};
const Command kApplyCommand{"apply", run<kApply>,
                            "put files, scripts, accounts and reservations in force as one version"};
const Command kRollbackCommand{"rollback", run<kRollback>, "put an earlier version in force"};
const Command kDriftCommand{"drift", run<kDrift>, "show where the cluster differs from the version in force"};
const Command kVersionsCommand{"versions", run<kVersions>, "list the versions that have been applied"};

}  // namespace
}  // namespace sluice::cli
