#include <unistd.h>

#include <algorithm>

#include "base/file.h"
#include "cli/command.h"
#include "cli/query/common.h"

namespace sluice::cli {
namespace {

constexpr OptionSyntax kOptions[] = {
    {"quiet", 'q', "", "", "show no progress"},
    {kHelpOption.name, 'h', "", "", kHelpOption.help},
};

constexpr std::string_view kClearLine = "\r\x1b[K";

void show_progress(std::string_view text) { std::ignore = write_all(STDERR_FILENO, format("{}{}", kClearLine, text)); }

Result<wire::WaitProgress> wait_for(const wire::WaitForJobs& request) {
  Client client;
  auto progress = client.ask<wire::WaitProgress>(request);
  std::uint64_t most = 0;
  while (progress && !progress->finished) {
    most = std::max(most, progress->unfinished_tasks);
    show_progress(format("{} of {} still to finish", progress->unfinished_tasks, most));
    progress = Client::as<wire::WaitProgress>(client.receive());
    if (!progress && progress.error().code == ErrorCode::Unreachable)
      progress = client.ask<wire::WaitProgress>(request);
  }
  if (request.progress) show_progress("");
  return progress;
}

Result<int> run(const Arguments& arguments) {
  auto jobs = parse_job_refs(join(arguments.operands));
  if (!jobs) return fail(ErrorCode::InvalidJobId, printable(jobs.error().detail));
  if (jobs->empty()) return fail("name the jobs to wait for");
  for (const auto& job : *jobs) {
    if (job.step) return fail(format("{} is a step; name its job", to_string(job)));
  }
  const auto result = wait_for({std::move(*jobs), !arguments.has("quiet") && ::isatty(STDERR_FILENO) != 0});
  if (!result) return fail(result.error());
  return static_cast<int>(std::min<std::uint32_t>(result->status, UINT8_MAX));
}

std::string status_help() {
  return "The status is 0 if every job completed. Otherwise it is the highest exit code, or 128 plus the signal, and\n"
         "at least 1.\n";
}

constexpr QueryCommand kWait{"sluice wait [OPTIONS] JOB[_TASKS]...", kOptions, status_help, run};
const Command kCommand{"wait", [](int argc, char** argv) { return run_query_command(kWait, argc, argv); },
                       "wait until jobs have ended, and exit with their result"};

}  // namespace
}  // namespace sluice::cli
