#include "model/hook_environment.h"

#include <algorithm>

#include "base/text.h"
#include "model/file_pattern.h"
#include "model/sluid.h"

namespace sluice {
namespace {

std::uint32_t wait_status(ExitStatus exit) { return exit.code << 8 | exit.signal; }

}  // namespace

std::string_view exclusive_name(Sharing sharing) {
  switch (sharing) {
    case Sharing::Exclusive: return "NODE";
    case Sharing::ExclusiveUser: return "USER";
    case Sharing::ExclusiveMcs: return "MCS";
    case Sharing::ExclusiveTopo: return "TOPO";
    default: return "NO";
  }
}

Variables hook_variables(const JobRecord& job, std::string_view cluster_name) {
  const JobSpec& spec = *job.spec;
  Variables variables = job_variables(job, cluster_name);
  std::erase_if(variables, [](const std::string& variable) { return !variable.starts_with("SLURM_"); });
  const auto set = [&](std::string_view name, std::string_view value) {
    if (!value.empty()) variables.push_back(format("SLURM_{}={}", name, value));
  };
  set("UID", std::to_string(job.owner.uid));
  set("JOB_GROUP", job.owner.group);
  set("JOB_COMMENT", spec.comment);
  set("JOB_CONSTRAINTS", spec.resources.constraint);
  set("JOB_EXTRA", spec.extra);
  set("JOB_EXCLUSIVE", exclusive_name(spec.resources.sharing));
  set("JOB_OVERSUBSCRIBE", spec.resources.sharing == Sharing::Oversubscribe ? "YES" : "NO");
  set("JOB_RESTART_COUNT", std::to_string(job.attempt));
  set("JOB_SLUID", sluid_of(job));
  set("JOB_WORK_DIR", spec.work_dir);
  set("WCKEY", spec.wckey);
  if (spec.kind == JobKind::Batch) {
    set("JOB_STDIN", input_path(job));
    set("JOB_STDOUT", output_path(job));
    set("JOB_STDERR", error_path(job));
  }
  if (job.het) {
    set("HET_JOB_ID", std::to_string(job.het->leader));
    set("HET_JOB_OFFSET", std::to_string(job.het->offset));
  }
  for (const auto& variable : spec.spank_environment) variables.push_back("SPANK_" + variable);
  drop_oversized(variables);
  return variables;
}

Variables exit_variables(ExitStatus exit, ExitStatus derived) {
  return {format("SLURM_JOB_EXIT_CODE={}", wait_status(exit)),
          format("SLURM_JOB_EXIT_CODE2={}:{}", exit.code, exit.signal),
          format("SLURM_JOB_DERIVED_EC={}", wait_status(derived))};
}

void drop_oversized(Variables& variables) {
  constexpr std::size_t kLongest = 128 << 10;  // Linux's limit for one string.
  std::size_t room = 4 * kLongest;
  std::erase_if(variables, [&](const std::string& variable) {
    const std::size_t size = variable.size() + 1 + sizeof(char*);
    if (size > std::min(room, kLongest)) return true;
    room -= size;
    return false;
  });
}

std::string run_name(std::string_view program, const JobRecord& job) {
  return format("{}/{}.{}-{}", program, static_cast<std::uint64_t>(job.key), job.attempt, job.start_time);
}

}  // namespace sluice
