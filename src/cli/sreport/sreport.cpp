#include <algorithm>

#include "cli/query/clusters.h"
#include "cli/query/common.h"
#include "cli/sreport/reports.h"
#include "cli/sreport/table.h"

namespace sluice::cli::sreport {
namespace {

constexpr OptionSyntax kOptions[] = {
    {"all_clusters", 'a', "", "", "report on all clusters"},
    {"cluster clusters", 'M', "NAMES", "SREPORT_CLUSTER", "report on these clusters"},
    {"federation", 0, "", "SREPORT_FEDERATION", kFederationHelp},
    {"help", 'h', "", "", "show this help"},
    {"local", 0, "", "SREPORT_LOCAL", kLocalHelp},
    {"noheader", 'n', "", "", "print no heading"},
    {"parsable", 'p', "", "", "end each value with |"},
    {"parsable2", 'P', "", "", "put | between the values"},
    {"quiet", 'Q', "", "", "print no warnings; there are only errors"},
    {"time", 't', "FORMAT", "", "Seconds, Minutes, Hours, Percent, SecPer, MinPer or HourPer"},
    {"tres", 'T', "NAMES", "SREPORT_TRES", "report these resources, or ALL, in the place of CPUs"},
    kUsageOption,
    {"verbose", 'v', "", "", "accepted; there is nothing more to say"},
    kVersionOption,
};

struct Report {
  std::string_view type;
  Keyword keyword;
  Result<> (*run)(Shell&, const Request&);
  std::string_view options;  // For read_request().
};

constexpr std::string_view kJobOptions =
    "Clusters Accounts AcctAsParent FlatView GID Grouping Jobs Nodes Partitions PrintJobCount Users WCKeys";

// An abbreviation means the first that it fits.
constexpr Report kReports[] = {
    {"cluster", {"AccountUtilizationByUser", 1}, accounts_by_user, "Users Accounts Tree"},
    {"cluster", {"AccountUtilizationByQOS", 21}, accounts_by_qos, "Accounts QOS Tree Users"},
    {"cluster", {"UserUtilizationByAccount", 2}, users_by_account, "Users Accounts"},
    {"cluster", {"UserUtilizationByWckey", 18}, users_by_wckey, "Users WCKeys"},
    {"cluster", {"Utilization", 2}, cluster_utilization, "Clusters"},
    {"cluster", {"WCKeyUtilizationByUser", 1}, wckeys_by_user, "Users WCKeys"},
    {"job", {"SizesByAccount", 1}, sizes_by_account, kJobOptions},
    {"job", {"SizesByAccountAndWckey", 15}, sizes_by_account_and_wckey, kJobOptions},
    {"job", {"SizesByWckey", 8}, sizes_by_wckey, kJobOptions},
    {"reservation", {"Utilization", 1}, reservation_utilization, "Names Nodes"},
    {"user", {"TopUsage", 1}, top_users, "Users Accounts Group TopCount"},
};

// The clusters that are named each get their own lines. A federation's are added up.
Result<> run_on_clusters(Shell& shell, const Report& report, const Request& request) {
  const auto list = list_clusters();
  if (!list) return fail(format("sreport: error: {}", describe(list.error())));
  Clusters named;
  for (const auto& cluster : list->clusters) {
    const auto is_it = [&](const std::string& name) {
      return iequals(name, cluster.name) || (iequals(name, "all") && cluster.relation != wire::Relation::Unlinked);
    };
    if (std::ranges::any_of(request.clusters, is_it)) named.push_back(cluster);
  }
  const auto& arguments = *shell.arguments;
  const bool adds_up = request.clusters.empty() && !list->federation.empty() && !arguments.has("local") &&
                       (arguments.has("federation") || list->federated_view);
  shell.sum_name = adds_up ? "FED:" + list->federation : "";
  if (named.empty()) named.push_back(list->clusters.front());
  Result<> outcome;
  for (const auto& cluster : named) {
    shell.clients.clear();
    for (const auto& one : adds_up ? federation_in(*list) : Clusters{cluster}) shell.clients.push_back(client_for(one));
    if (auto ran = report.run(shell, request); !ran) outcome = std::move(ran);
  }
  print_sheet(shell, request);
  return outcome;
}

Result<> run_report(Shell& shell, std::string_view type, Words words) {
  std::vector<std::string> known;
  for (const auto& report : kReports) {
    if (report.type != type) continue;
    known.push_back(format("\"{}\"", report.keyword.name));
    if (!report.keyword.matches(words[0])) continue;
    const auto request = read_request(shell, words.subspan(1), report.options);
    return request ? run_on_clusters(shell, report, *request) : fail(request.error());
  }
  return fail(format("Not valid report {}\nValid {} reports are, {}", printable(words[0]), type, join(known, ", ")));
}

Result<> set_time_format(Shell& shell, std::string_view word) {
  const auto* found = find_time_format(word);
  if (found == nullptr) return fail(format("unknown time format {}", printable(word)));
  shell.time_format = found;
  return {};
}

Result<> set_tres(Shell& shell, std::string_view list) {
  shell.names_tres = true;
  shell.tres.clear();
  if (iequals(list, "all")) return {};
  for (const auto name : split(list)) {
    const auto tres = parse_tres(name);
    if (!tres) return fail(format("No valid TRES given: {}", printable(name)));
    if (std::ranges::count(shell.tres, *tres) == 0) shell.tres.push_back(*tres);
  }
  return shell.tres.empty() ? fail("No valid TRES given") : Result<>();
}

void print_help();

// A keyword that takes no words after it.
struct Mode {
  Keyword keyword;
  void (*set)(Shell&);
};

using Style = render::ReportStyle;
constexpr Mode kModes[] = {
    {{"exit", 1}, [](Shell& shell) { shell.done = true; }},
    {{"help", 1}, [](Shell&) { print_help(); }},
    {{"nonparsable", 4}, [](Shell& shell) { shell.style.kind = Style::Aligned; }},
    {{"parsable", 8}, [](Shell& shell) { shell.style.kind = Style::DelimitedWithLast; }},
    {{"parsable2", 9}, [](Shell& shell) { shell.style.kind = Style::Delimited; }},
    {{"quiet", 4}, [](Shell&) {}},
    {{"quit", 4}, [](Shell& shell) { shell.done = true; }},
    {{"verbose", 4}, [](Shell&) {}},
    {{"version", 4}, [](Shell&) { print_slurm_version(); }},
};

Result<> perform(Shell& shell, Words words) {
  const auto& word = words[0];
  const auto too = [&](std::string_view what) { return fail(format("too {} arguments for keyword:{}", what, word)); };
  for (const Keyword type : {Keyword{"cluster", 2}, {"job", 1}, {"reservation", 2}, {"user", 1}}) {
    if (!type.matches(word) && !(type.name == "reservation" && iequals(word, "resv"))) continue;
    return words.size() < 2 ? too("few") : run_report(shell, type.name, words.subspan(1));
  }
  if (Keyword{"time", 1}.matches(word)) {
    return words.size() == 2 ? set_time_format(shell, words[1]) : too(words.size() < 2 ? "few" : "many");
  }
  const auto* mode = std::ranges::find_if(kModes, [&](const Mode& one) { return one.keyword.matches(word); });
  if (mode == std::end(kModes)) return fail(format("invalid keyword: {}", printable(word)));
  if (words.size() > 1) return too("many");
  mode->set(shell);
  return {};
}

int execute(Shell& shell, Words words) {
  const auto outcome = perform(shell, words);
  if (!outcome) print_stderr(describe(outcome.error()));
  return outcome ? 0 : 1;
}

Result<int> run(const Arguments& arguments) {
  Shell shell{.arguments = &arguments, .with_header = !arguments.has("noheader")};
  shell.clusters = arguments.has("all_clusters") ? std::vector<std::string>{"all"} : arguments.list("cluster");
  if (arguments.has("parsable")) shell.style.kind = Style::DelimitedWithLast;
  if (arguments.prefers("parsable2", "parsable")) shell.style.kind = Style::Delimited;
  if (arguments.has("time")) SLUICE_TRY(set_time_format(shell, arguments.value("time")));
  if (arguments.has("tres")) SLUICE_TRY(set_tres(shell, arguments.value("tres")));
  if (!arguments.operands.empty()) return execute(shell, arguments.operands);
  return converse(shell.done, [&](Words words) { return execute(shell, words); });
}

std::string commands_help() {
  std::string text =
      "Reports, whose words may be abbreviated. Each takes Start=, End= (by default yesterday), Format=, Clusters=,\n"
      "All_Clusters, and the options below it. Without a command, they are read from standard input.\n";
  for (const auto& report : kReports)
    text += format("  {} {}\n      {}\n", report.type, report.keyword.name, report.options);
  text += "Other commands:\n  time FORMAT";
  for (const auto& mode : kModes) text += format(", {}", mode.keyword.name);
  return text + ", !!\n";
}

constexpr QueryCommand kSreport{"sreport [OPTIONS] [TYPE REPORT [OPTION...]]", kOptions, commands_help, run};

void print_help() { print(help_of(kSreport)); }

const Command kCommand{"sreport", [](int argc, char** argv) { return run_query_command(kSreport, argc, argv); }};

}  // namespace
}  // namespace sluice::cli::sreport
