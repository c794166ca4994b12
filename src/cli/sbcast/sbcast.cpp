#include "base/process.h"
#include "cli/command.h"
#include "cli/query/arguments.h"
#include "cli/sbcast/broadcast.h"
#include "cli/srun/terminal.h"

namespace sluice::cli {
namespace {

constexpr OptionSyntax kOptions[] = {
    {"jobid", 'j', "JOB[.STEP]", "", "copy to this job's or step's nodes; the default is SLURM_JOB_ID"},
    {"nodelist", 'w', "HOSTS", "", "only these of its nodes"},
    {"force", 'f', "", "SBCAST_FORCE", "replace a file that exists"},
    {"preserve", 'p', "", "SBCAST_PRESERVE", "keep the file's times"},
    {"send-libs", 0, "[yes|no]", "SBCAST_SEND_LIBS", "copy a program's shared libraries to DESTINATION_libs"},
    {"exclude", 0, "FOLDERS", "SBCAST_EXCLUDE", "libraries not to copy, or NONE"},
    {"compress", 'C', "[lz4]", "SBCAST_COMPRESS", "no effect: files travel as they are"},
    {"size", 's', "BYTES", "", "no effect: the file is streamed"},
    {"timeout", 't', "SECONDS", "", "no effect: sbcast waits for as long as the nodes need"},
    {"treewidth fanout", 'F', "COUNT", "", "no effect: the job's first node passes the file on"},
    {"no-allocation", 'Z'},
    {"verbose", 'v', "", "", "say what is copied"},
    {kHelpOption.name, 'h', "", "", kHelpOption.help},
    kUsageOption,
    kVersionOption,
};

Result<Broadcast> read_request(const Arguments& arguments) {
  if (arguments.operands.size() != 2)
    return fail("Need two file names, have " + std::to_string(arguments.operands.size()));
  if (!is_compression(arguments.value("compress"))) return fail("Invalid --compress specification");
  Broadcast request{.source = arguments.operands[0],
                    .destination = arguments.operands[1],
                    .nodes = std::string(arguments.value("nodelist")),
                    .force = arguments.has("force"),
                    .preserve = arguments.has("preserve")};
  if (request.destination.ends_with('/')) request.destination += file_name_of(request.source);
  if (arguments.has("exclude")) SLUICE_TRY(request.libraries.exclude(arguments.value("exclude")));
  const std::string choice(arguments.value("send-libs"));
  if (arguments.has("send-libs") && !request.libraries.choose_sending({"send-libs", choice, !choice.empty()})) {
    return fail("Invalid --send-libs specification");
  }
  return request;
}

Result<> apply_site_defaults(Broadcast& request) {
  const auto site = site_broadcast();
  SLUICE_TRY(site);
  const auto folder = current_folder();
  SLUICE_TRY(folder);
  request.destination =
      resolve_path(site->folder.empty() ? *folder : resolve_path(*folder, site->folder), request.destination);
  return request.libraries.complete(*site);
}

Result<> copy_to(const JobRef& job, Broadcast request) {
  request.het_offset = job.het_offset;
  if (job.step && *job.step < kInteractiveStep && request.nodes.empty()) {
    const auto layout = layout_of(job);
    if (!layout) return fail(layout.error());
    request.nodes = layout->parts.front().node_list;
  }
  return broadcast(request, {{.job = job}});
}

Result<int> copy(const Arguments& arguments) {
  auto request = read_request(arguments);
  if (!request) return fail(request.error());
  if (!arguments.has("jobid") && enclosing_job() == nullptr) {
    return fail("Need a job id to run this command.  Run from within a Slurm job or use the --jobid option.");
  }
  const auto job = parse_one_job(arguments.has("jobid") ? arguments.value("jobid") : enclosing_job());
  if (!job) return fail(job.error());
  SLUICE_TRY(apply_site_defaults(*request));
  if (arguments.has("verbose")) {
    print_notice(format("copying {} to {} in job {}", request->source, request->destination, to_string(*job)));
  }
  const auto copied = copy_to(*job, *request);
  if (copied) return 0;
  if (copied.error().code != ErrorCode::Other) {
    return fail(format("Slurm job {} lookup error: {}", to_string(*job), describe(copied.error())));
  }
  for (const auto line : split(copied.error().detail, "\n")) print_error(line);
  return 1;
}

int run_sbcast(int argc, char** argv) {
  open_standard_streams();
  return run_query_command({"sbcast [OPTION...] SOURCE DESTINATION", kOptions, nullptr, copy}, argc, argv);
}

const Command kSbcast{"sbcast", run_sbcast};

}  // namespace
}  // namespace sluice::cli
