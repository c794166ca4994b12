#include "core/completion_log.h"

#include "base/time.h"
#include "core/hooks.h"
#include "core/programs.h"
#include "model/hook_environment.h"
#include "model/hooks.h"
#include "model/job_tres.h"

namespace sluice::core {
namespace {

constexpr Seconds kCompletionTimeout = 120;
constexpr std::size_t kMostBytesAtOnce = 1 << 20;
constexpr std::uint32_t kNoTask = 4'294'967'294;

// So that a user's text can forge neither a line nor a field.
std::string as_value(std::string_view text) {
  std::string value = printable(text);
  for (auto at = value.find('=', value.find(' ')); at != std::string::npos; at = value.find('=', at)) {
    value.replace(at, 1, "\\x3d");
  }
  return value;
}

std::string exit_text(ExitStatus exit) { return format("{}:{}", exit.code, exit.signal); }
std::string limit_text(const JobRecord& job) {
  return job.time_limit >= kForever ? "UNLIMITED" : std::to_string(job.time_limit / 60);
}
Instant start_of(const JobRecord& job) { return job.start_time != 0 ? job.start_time : job.end_time; }
const std::string& partition_of(const JobRecord& job) {
  return job.allocation.partition.empty() ? job.spec->partitions : job.allocation.partition;
}
std::uint32_t task_of(const JobRecord& job) {
  return job.array && job.array->is_task ? job.array->tasks.front() : kNoTask;
}

std::string line_of(const JobRecord& job, std::string_view cluster) {
  const JobSpec& spec = *job.spec;
  const Allocation& held = job.allocation;
  std::string line;
  const auto add = [&](std::string_view name, const auto& value) { line += format("{}={} ", name, value); };
  add("JobId", job.id);
  add("UserId", format("{}({})", job.owner.user, job.owner.uid));
  add("GroupId", format("{}({})", job.owner.group, job.owner.gid));
  add("Name", as_value(spec.name));
  add("JobState", state_name(job.state));
  add("Partition", partition_of(job));
  add("TimeLimit", limit_text(job));
  add("StartTime", format_instant(start_of(job)));
  add("EndTime", format_instant(job.end_time));
  add("NodeList", held.node_list.empty() ? "(null)" : held.node_list);
  add("NodeCnt", held.shares.size());
  add("ProcCnt", allocated_cpus(held));
  add("WorkDir", as_value(spec.work_dir));
  add("ReservationName", as_value(reservation_of(job)));
  add("Tres", to_string(held.shares.empty() ? tres_asked(job) : tres_held(job), TresOrder::ById));
  add("Account", as_value(spec.account));
  add("QOS", as_value(spec.qos));
  add("WcKey", as_value(spec.wckey));
  add("Cluster", cluster);
  add("SubmitTime", format_instant(job.submit_time));
  add("EligibleTime", format_instant(job.eligible_time, "unknown"));
  if (job.array) {
    add("ArrayJobId", job.array->id);
    add("ArrayTaskId", task_of(job));
  }
  if (job.het) {
    add("HetJobId", job.het->leader);
    add("HetJobOffset", job.het->offset);
  }
  add("DerivedExitCode", exit_text(job.derived_exit));
  add("ExitCode", exit_text(job.exit));
  return line + '\n';
}

Variables variables_of(const JobRecord& job, std::string_view cluster) {
  const JobSpec& spec = *job.spec;
  Variables variables;
  const auto add = [&](std::string_view name, const auto& value) { variables.push_back(format("{}={}", name, value)); };
  add("ACCOUNT", spec.account);
  add("ARRAYJOBID", job.array ? job.array->id : 0);
  add("ARRAYTASKID", task_of(job));
  add("BATCH", spec.kind == JobKind::Batch ? "yes" : "no");
  add("CLUSTER", cluster);
  add("CONSTRAINTS", spec.resources.constraint);
  add("DB_FLAGS", job.started_by == StartedBy::Submit     ? "SchedSubmit"
                  : job.started_by == StartedBy::Main     ? "SchedMain"
                  : job.started_by == StartedBy::Backfill ? "SchedBackfill"
                                                          : "None");
  add("DEPENDENCY", to_string(job.dependencies));
  add("DERIVED_EC", exit_text(job.derived_exit));
  add("END", job.end_time);
  add("EXITCODE", exit_text(job.exit));
  add("GID", job.owner.gid);
  add("GROUPNAME", job.owner.group);
  add("JOBID", job.id);
  add("JOBNAME", spec.name);
  add("JOBSTATE", state_name(job.state));
  add("LIMIT", limit_text(job));
  add("NODECNT", job.allocation.shares.size());
  add("NODES", job.allocation.node_list);
  add("PARTITION", partition_of(job));
  add("PATH", "/usr/bin:/bin:/usr/sbin:/sbin");
  add("PROCS", allocated_cpus(job.allocation));
  add("QOS", spec.qos);
  add("RESERVATION", reservation_of(job));
  add("START", start_of(job));
  add("STATEREASONPREV", reason_name(job.last_obstacle));
  add("SUBMIT", job.submit_time);
  add("UID", job.owner.uid);
  add("USERNAME", job.owner.user);
  add("WORK_DIR", spec.work_dir);
  if (job.het) {
    add("HETJOBID", job.het->leader);
    add("HETJOBOFFSET", job.het->offset);
  }
  if (spec.kind == JobKind::Batch) add("STDIN", spec.input.empty() ? "/dev/null" : spec.input);
  if (!spec.output.empty()) add("STDOUT", spec.output);
  if (!spec.error.empty()) add("STDERR", spec.error);
  drop_oversized(variables);
  return variables;
}

}  // namespace

void log_completion(State& state, const JobRecord& job) {
  const HookSettings& hooks = hooks_of(*state.config);
  const std::string& cluster = state.config->node.cluster_name;
  if (hooks.completion_log == CompletionLog::Script) {
    run_program_surely(state, "JobCompLoc", {{hooks.completion_path}, variables_of(job, cluster), kCompletionTimeout});
  } else if (hooks.completion_log == CompletionLog::File) {
    state.hooks->completion_lines += line_of(job, cluster);
    if (state.hooks->completion_lines.size() >= kMostBytesAtOnce) flush_completions(state);
  }
}

void flush_completions(State& state) {
  if (state.hooks->completion_lines.empty()) return;
  auto lines = std::exchange(state.hooks->completion_lines, {});
  const HookSettings& hooks = hooks_of(*state.config);
  if (hooks.completion_log != CompletionLog::File) return;
  run_program_surely(state, "JobCompLoc",
                     {.command = {hooks.completion_path},
                      .timeout = kCompletionTimeout,
                      .input = std::move(lines),
                      .only_appends = true},
                     "completions");
}

}  // namespace sluice::core
