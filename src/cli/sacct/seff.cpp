#include <algorithm>
#include <array>

#include "base/time.h"
#include "cli/query/common.h"
#include "documents/one_job.h"
#include "render/efficiency.h"

namespace sluice::cli::sacct {
namespace {

using documents::Attempt;

constexpr OptionSyntax kOptions[] = {
    kClustersOption,
    {kHelpOption.name, 'h', "", "", kHelpOption.help},
    kUsageOption,
    {"version", 'v', "", "", kVersionOption.help},
};

std::string size_text(std::uint64_t bytes) {
  if (bytes == 0) return "0.00 MB";
  constexpr std::array kUnits{"KB", "MB", "GB", "TB", "PB", "EB"};
  std::size_t unit = 0;
  while (unit + 1 < kUnits.size() && bytes >> (10 * (unit + 2)) != 0) ++unit;
  return format("{} {}", render::format_quotient(bytes, std::uint64_t{1} << (10 * (unit + 1))), kUnits.at(unit));
}

std::string percent(std::uint64_t part, std::uint64_t whole) {
  return (whole == 0 ? "0.00" : render::format_quotient(100 * part, whole)) + "%";
}

void print_efficiency(const Attempt& attempt, std::uint64_t cpus, std::uint64_t nodes) {
  const JobRecord& job = *attempt.job;
  const auto now = wall_clock();
  const auto used = render::used_by(attempt.steps);
  const auto held_seconds = render::core_seconds(job, now);
  const auto clock = [](auto seconds) { return format_duration_padded(static_cast<Seconds>(seconds)); };
  print(format("CPU Utilized: {}\n", clock((used.cpu_us + 500'000) / 1'000'000)));
  print(format("CPU Efficiency: {} of {} core-walltime\n", percent(used.cpu_us / 1000, held_seconds * 1000),
               clock(held_seconds)));
  print(format("Job Wall-clock time: {}\n", clock(elapsed(job, now))));
  print(format("Memory Utilized: {}{}\n", size_text(used.memory), used.estimated ? " (estimated maximum)" : ""));
  const auto memory = render::held_memory_bytes(job);
  const bool per_core = job.memory_per_cpu.has_value();
  print(format("Memory Efficiency: {} of {} ({}/{})\n", percent(used.memory, memory), size_text(memory),
               size_text(memory / std::max<std::uint64_t>(per_core ? cpus : nodes, 1)), per_core ? "core" : "node"));
  if (is_active(job.state)) print("WARNING: Efficiency statistics may be misleading for RUNNING jobs.\n");
}

void print_job(const Attempt& attempt, std::string_view cluster) {
  const JobRecord& job = *attempt.job;
  print(format("Job ID: {}\n", job.id));
  if (job.array) print(format("Array Job ID: {}\n", display_id(job)));
  print(format("Cluster: {}\nUser/Group: {}/{}\n", cluster, printable(job.owner.user), printable(job.owner.group)));
  print(format("State: {}{}\n", state_name(job.state),
               is_over(job.state) ? format(" (exit code {})", job.exit.code) : ""));
  const bool ran = job.state != JobState::Pending && !job.allocation.shares.empty();
  const std::uint64_t cpus = ran ? allocated_cpus(job.allocation) : requested_cpus(job.spec->resources);
  const std::uint64_t nodes = ran ? job.allocation.shares.size() : requested_nodes(job.spec->resources);
  if (cpus == 1) {
    print("Cores: 1\n");
  } else {
    print(format("Nodes: {}\nCores per node: {}\n", nodes, cpus / std::max<std::uint64_t>(nodes, 1)));
  }
  if (ran) return print_efficiency(attempt, cpus, nodes);
  print(format("Efficiency not available for jobs in the {} state.\n", state_name(job.state)));
}

Result<int> run(const Arguments& arguments) {
  if (arguments.operands.size() != 1) return fail("name one job, as in: seff 12");
  const auto ref = parse_job_ref(arguments.operands.front());
  if (!ref || ref->step || (!ref->tasks.empty() && !ref->tasks.single())) {
    return fail(format("Invalid job id: {}", printable(arguments.operands.front())));
  }
  Client client;
  const auto cluster = confirm_cluster(client, arguments, true);
  if (!cluster) return fail(cluster.error());
  const auto attempt = documents::find_attempt(client, *ref);
  if (!attempt) return fail(attempt.error());
  if (!*attempt) return print_stderr("Job not found."), 2;
  print_job(**attempt, *cluster);
  return 0;
}

constexpr QueryCommand kSeff{"seff [OPTIONS] JOB", kOptions, nullptr, run};
const Command kCommand{"seff", [](int argc, char** argv) { return run_query_command(kSeff, argc, argv); }};

}  // namespace
}  // namespace sluice::cli::sacct
