// What the controller demands of a JobSpec, which may come from any program.
#include <algorithm>
#include <csignal>
#include <functional>

#include "base/text.h"
#include "model/distribution.h"
#include "model/frequency.h"
#include "model/job_option_setters.h"
#include "model/job_update.h"
#include "model/limits.h"

namespace sluice {
namespace {

constexpr Seconds kLatest = Seconds{1} << 47;
// A prolog must still be able to start with all of it.
constexpr std::size_t kMaxSpankBytes = 64 << 10;
constexpr Megabytes kMaxMemory = Megabytes{1} << 44;

struct Text {
  std::string_view what;
  const std::string& text;
  std::size_t limit = kMaxTextBytes;
};

Result<> check_text(std::string_view what, std::string_view text, std::size_t limit) {
  if (text.size() > limit) return fail(ErrorCode::TooLarge, format("the {} exceeds {} bytes", what, limit));
  if (text.contains('\0')) return fail(format("the {} contains a NUL byte", what));
  return {};
}

Result<> check_texts(const JobSpec& spec) {
  const auto& resources = spec.resources;
  const Text texts[] = {
      {"name", spec.name},
      {"list of partitions", spec.partitions},
      {"account", spec.account},
      {"QOS", spec.qos},
      {"wckey", spec.wckey},
      {"comment", spec.comment},
      {"administrator's comment", spec.admin_comment},
      {"extra text", spec.extra},
      {"dependency", spec.dependency, kMaxListBytes},
      {"array", spec.array, kMaxListBytes},
      {"working folder", spec.work_dir},
      {"submit folder", spec.submit_dir},
      {"submit host", spec.submit_host},
      {"command line", spec.submit_line, kMaxArgumentBytes},
      {"command", spec.command},
      {"input path", spec.input},
      {"output path", spec.output},
      {"error path", spec.error},
      {"mail address", spec.mail_user},
      {"list of mail types", spec.mail_types},
      {"profile", spec.profile},
      {"network", spec.network},
      {"CPU frequency", spec.cpu_frequency},
      {"GPU frequency", spec.gpu_frequency},
      {"binding of resources", spec.gres_binding},
      {"list of nodes", resources.required_nodes, kMaxListBytes},
      {"list of excluded nodes", resources.excluded_nodes, kMaxListBytes},
      {"constraint", resources.constraint},
      {"list of preferred features", resources.prefer},
      {"batch constraint", resources.batch_constraint},
      {"distribution", resources.distribution},
      {"list of resources per job", resources.tres_per_job},
      {"list of resources per node", resources.tres_per_node},
      {"list of resources per socket", resources.tres_per_socket},
      {"list of resources per task", resources.tres_per_task},
      {"list of licenses", resources.licenses},
      {"reservation", resources.reservation},
      {"burst buffer specification", spec.burst_buffer, kMaxListBytes},
  };
  for (const auto& [what, text, limit] : texts) SLUICE_TRY(check_text(what, text, limit));
  for (const auto& variable : spec.spank_environment) {
    if (!variable.contains('=')) return fail("a variable for SPANK must be NAME=value");
  }
  SLUICE_TRY(check_text("environment for SPANK", join(spec.spank_environment), kMaxSpankBytes));
  return check_text("list of arguments", join(spec.arguments, " "), kMaxArgumentBytes);
}

Result<> check_counts(const Resources& resources) {
  const auto& counts = resources.node_counts;
  if (std::max(resources.min_nodes, resources.max_nodes) > setters::kMaxNodeCount ||
      (resources.max_nodes != 0 && resources.max_nodes < resources.min_nodes) ||
      std::ranges::adjacent_find(counts, std::greater_equal()) != counts.end() ||
      (!counts.empty() &&
       (counts[0] == 0 || counts[0] != resources.min_nodes || counts.back() != resources.max_nodes))) {
    return fail(ErrorCode::InvalidNodeCount);
  }
  if (std::max({resources.cpus_per_task, resources.tasks_per_node, resources.tasks_per_socket, resources.tasks_per_core,
                resources.min_cpus_per_node, resources.sockets_per_node, resources.cores_per_socket,
                resources.threads_per_core, resources.tasks_per_gpu, resources.cpus_per_gpu}) >
      setters::kMaxCountPerNode) {
    return fail(ErrorCode::InvalidCpuCount);
  }
  // Totals are kept in 32 bits.
  const std::uint64_t nodes = std::max(resources.min_nodes, 1U);
  const auto tasks = resources.tasks != 0 ? resources.tasks : nodes * std::max(resources.tasks_per_node, 1U);
  if (std::max(tasks * std::max(resources.cpus_per_task, 1U), nodes * resources.min_cpus_per_node) > INT32_MAX) {
    return fail(ErrorCode::TooManyCpus);
  }
  return {};
}

Result<> check_memory(const Resources& resources) {
  const std::optional<Megabytes> sizes[] = {resources.memory_per_node, resources.memory_per_cpu,
                                            resources.memory_per_gpu};
  if (std::ranges::count(sizes, std::optional<Megabytes>()) < 2 || std::ranges::max(sizes) > kMaxMemory) {
    return fail(ErrorCode::InvalidMemory);
  }
  return {};
}

Result<> check_times(const JobSpec& spec) {
  for (const auto time : {spec.time_limit, spec.time_min, spec.begin, spec.deadline, spec.warning.before}) {
    if (time < 0 || (time > kLatest && time != kForever)) return fail(ErrorCode::InvalidTimeLimit);
  }
  if (spec.time_limit != 0 && spec.time_min > spec.time_limit) {
    return fail("Invalid time-min specification (exceeds job's time or other limits)");
  }
  return {};
}

}  // namespace

Result<> validate_job_spec(const JobSpec& spec) {
  SLUICE_TRY(check_texts(spec));
  SLUICE_TRY(check_counts(spec.resources));
  SLUICE_TRY(check_memory(spec.resources));
  SLUICE_TRY(check_times(spec));
  if (!spec.work_dir.starts_with('/')) return fail("the working folder must be an absolute path");
  if (!parse_distribution(spec.resources.distribution)) return fail("Invalid --distribution specification");
  if (!parse_gpu_frequency(spec.gpu_frequency)) return fail("Invalid --gpu-freq argument");
  if (!spec.x11.empty() && spec.x11 != "all" && spec.x11 != "first" && spec.x11 != "last")
    return fail("Invalid --x11 specification");
  if (spec.warning.signal < 0 || spec.warning.signal >= NSIG) return fail("Invalid --signal specification");
  if (spec.nice < -setters::kMaxNice || spec.nice > setters::kMaxNice) return fail("Invalid --nice value");
  if (spec.kind > JobKind::Unattended || spec.open_mode > OpenMode::Truncate ||
      spec.resources.sharing > Sharing::ExclusiveTopo) {
    return fail(ErrorCode::NotSupported);
  }
  return {};
}

}  // namespace sluice
