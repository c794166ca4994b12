#include "cli/sacct/options.h"

#include <algorithm>

#include "cli/query/common.h"

namespace sluice::cli::sacct {
namespace {

constexpr OptionSyntax kShared[] = {
    {"accounts", 'A', "ACCOUNTS", "", "only jobs of these accounts"},
    {"allclusters", 'L', "", "", "the jobs of all clusters"},
    {"allocations", 'X', "", "", "no steps"},
    {"allusers", 'a', "", "", "every user's jobs"},
    {"array", 0, "", "", "one line for each array task"},
    {"associations", 'x', "IDS", "", "only jobs of the associations with these ids"},
    kClustersOption,
    {"constraints", 'C', "FEATURES", "", "only jobs that asked for all of these"},
    {"duplicates", 'D', "", "", "also the earlier runs of requeued jobs"},
    {"endtime", 'E', "TIME", "", "the end of the period"},
    {"expand-patterns", 0, "", "", "replace %j and the like in StdOut, StdErr and StdIn"},
    {"federation", 0, "", "SACCT_FEDERATION", kFederationHelp},
    {"flags", 'F', "FLAGS", "", "only jobs with one of these: SchedSubmit, SchedMain, SchedBackfill"},
    {"group gid", 'g', "GROUPS", "", "only jobs of these groups"},
    {"helpformat help-fields", 'e', "", "", "list the fields"},
    {"jobs", 'j', "JOBS", "", "only these jobs or steps"},
    {"local", 0, "", "SACCT_LOCAL", kLocalHelp},
    {"name", 0, "NAMES", "", "only jobs with one of these names"},
    {"ncpus", 'I', "MIN[-MAX]", "", "only jobs that had so many CPUs"},
    {"nnodes", 'i', "MIN[-MAX]", "", "only jobs that had so many nodes"},
    {"noconvert", 0, "", "", "show sizes in their original units"},
    {"nodelist", 'N', "HOSTS", "", "only jobs that ran on these nodes"},
    {"noheader", 'n', "", "", "no header"},
    {"partition", 'r', "PARTITIONS", "", "only jobs in these partitions"},
    {"qos", 'q', "QOS", "", "only jobs with one of these qualities of service"},
    {"reason", 'R', "REASONS", "", "only jobs that one of these last kept from running"},
    {"starttime", 'S', "TIME", "", "the start of the period"},
    {"state", 's', "STATES", "", "only jobs that were in one of these states in the period"},
    {"timelimit-max", 'K', "TIME", "", "with -k, the longest time limit"},
    {"timelimit-min", 'k', "TIME", "", "only jobs with this time limit, or with -K at least this"},
    {"truncate", 'T', "", "", "cut times off at the edges of the period"},
    {"units", 0, "K|M|G|T|P", "", "show sizes in this unit"},
    {"use-local-uid", 0, "", "", "accepted; a user has one id"},
    {"user uid", 'u', "USERS", "", "only these users' jobs"},
    {"wckeys", 'W', "WCKEYS", "", "only jobs with one of these wckeys"},
    {"whole-hetjob", 0, "[yes|no]", "", "whether naming a component names all of its job"},
    {kHelpOption.name, 'h', "", "", kHelpOption.help},
    kUsageOption,
    kVersionOption,
};

Result<render::Units> read_units(const Arguments& arguments) {
  const auto unit = to_upper(arguments.value("units"));
  if (arguments.has("units") && (unit.empty() || !std::string_view("KMGTP").contains(unit[0]))) {
    return fail(format("Invalid unit type '{}'. Possible options are 'KMGTP'", printable(unit)));
  }
  return render::Units{.convert = !arguments.has("noconvert"), .fixed = unit.empty() ? '\0' : unit[0]};
}

}  // namespace

std::vector<OptionSyntax> options_with(std::span<const OptionSyntax> own) {
  std::vector<OptionSyntax> options(own.begin(), own.end());
  options.insert(options.end(), std::begin(kShared), std::end(kShared));
  std::ranges::sort(options, {}, &OptionSyntax::name);
  return options;
}

Result<render::Context> read_context(Client& client, const Arguments& arguments, bool shows_cluster) {
  const auto units = read_units(arguments);
  if (!units) return fail(units.error());
  auto cluster = confirm_cluster(client, arguments, shows_cluster);
  if (!cluster) return fail(cluster.error());
  auto context = make_context();
  context.cluster = std::move(*cluster);
  context.units = *units;
  context.expand_patterns = arguments.has("expand-patterns");
  return context;
}

}  // namespace sluice::cli::sacct
