#include <algorithm>

#include "cli/command.h"
#include "cli/query/clusters.h"
#include "cli/query/common.h"
#include "cli/query/data_output.h"
#include "documents/shares.h"
#include "render/report.h"
#include "render/share_fields.h"

namespace sluice::cli {
namespace {

constexpr OptionSyntax kOptions[] = {
    {"accounts", 'A', "ACCOUNTS", "", "only these accounts"},
    {"all", 'a', "", "", "all users, not only the caller"},
    kClustersOption,
    {"format", 'o', "FIELDS", "", "columns by name: NAME[%WIDTH],..."},
    {"helpformat", 'e', "", "", "list the fields"},
    kJsonOption,
    {"long", 'l', "", "", "more columns"},
    {"noheader", 'n', "", "", "no header"},
    {"parsable", 'p', "", "", "end each value with |"},
    {"parsable2", 'P', "", "", "put | between values"},
    {"partition", 'm', "", "", "show associations' partitions"},
    {"users", 'u', "USERS", "", "only these users"},
    {"Users", 'U', "", "", "leave out the accounts' own lines"},
    {"verbose", 'v', "", "", "say how many records were read"},
    kYamlOption,
    {"help", 'h', "", "", "show this help"},
    kUsageOption,
    kVersionOption,
};

std::string usual_format(const Arguments& arguments, bool fair_tree) {
  const bool is_long = arguments.has("long");
  return format("Account,User,{}RawShares,NormShares,RawUsage,{}EffectvUsage,FairShare{}{}",
                arguments.has("partition") ? "Partition," : "", is_long ? "NormUsage," : "",
                is_long && fair_tree ? ",LevelFS" : "", is_long ? ",GrpTRESMins,TRESRunMins" : "");
}

Result<render::Report> report_of(const Arguments& arguments, bool fair_tree) {
  render::ReportStyle style;
  if (arguments.has("parsable") || arguments.has("parsable2")) {
    style.kind = arguments.prefers("parsable", "parsable2") ? style.DelimitedWithLast : style.Delimited;
  }
  return render::Report::parse(
      arguments.has("format") ? arguments.all_values("format") : usual_format(arguments, fair_tree),
      render::share_fields(), style);
}

std::string fields_help() {
  std::string text;
  std::size_t count = 0;
  for (const auto* field : render::share_fields())
    text += format("{:17}{}", field->name, ++count % 4 == 0 ? '\n' : ' ');
  return text + '\n';
}

Result<int> no_shares(const Error& error) {
  return fail(format("Couldn't get shares from controller: {}", describe(error)));
}

Result<int> list(const Arguments& arguments) {
  if (!arguments.operands.empty()) return fail(format("Unrecognized option: {}", printable(arguments.operands[0])));
  if (arguments.has("helpformat")) {
    print(fields_help());
    return 0;
  }
  auto report = report_of(arguments, true);
  SLUICE_TRY(report);
  Client client;
  const auto cluster = confirm_cluster(client, arguments, report->shows("Cluster"));
  SLUICE_TRY(cluster);
  ListShares request{split_copy(arguments.all_values("accounts")), split_copy(arguments.all_values("users")),
                     report->shows("GrpTRESMins") || report->shows("GrpTRESRaw") || report->shows("TRESRunMins")};
  if (arguments.prefers("all", "users") || std::ranges::count(request.users, "-1") != 0) request.users.clear();
  request.only_own = !arguments.has("all") && !arguments.has("users");
  const bool only_users = arguments.has("Users");
  const auto data = read_data_output(client, arguments);
  if (!data) return fail(data.error());
  if (*data) {
    auto reply = (*data)->reply();
    const auto written = documents::write_shares(client, request, only_users, reply);
    return written ? Result<int>(0) : no_shares(written.error());
  }
  const auto page = documents::gather_shares(client, request);
  if (!page) return no_shares(page.error());
  if (arguments.has("verbose")) print_notice(format("read {} associations", page->rows.size()));
  if (!page->fair_tree) report = report_of(arguments, false);

  if (arguments.has("clusters")) print(format("CLUSTER: {}\n", *cluster));
  if (!arguments.has("noheader")) print(report->header());
  std::string text;
  for (auto line : render::as_tree(*page, *cluster)) {
    if (only_users && line.row->user.empty()) continue;
    if (only_users) line.depth = 0;
    report->write(line, text);
    print(text);
  }
  return 0;
}

Result<int> run(const Arguments& arguments) {
  return list_each_cluster(arguments, [&] { return list(arguments); });
}

constexpr QueryCommand kSshare{"sshare [OPTIONS]", kOptions, [] { return "Fields:\n" + fields_help(); }, run};
const Command kCommand{"sshare", [](int argc, char** argv) { return run_query_command(kSshare, argc, argv); }};

}  // namespace
}  // namespace sluice::cli
