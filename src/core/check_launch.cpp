// The job of an active check.
#include <algorithm>

#include "core/attempts.h"
#include "core/healing.h"
#include "core/nodes.h"
#include "core/partitions.h"
#include "core/priority.h"
#include "core/review.h"
#include "core/submit.h"
#include "model/job_environment.h"
#include "wire/codec.h"

namespace sluice::core {
namespace {

constexpr std::uint32_t kPriority = 4'000'000'000;

// The commands lie beside the supervisor. The check's last line becomes the job's comment. A mark ends its output,
// since a process that it leaves behind would hold the pipe open until the deadline.
constexpr std::string_view kPreamble = R"sh(#!/bin/bash
supervisor=$(readlink "/proc/$PPID/exe")
PATH=${supervisor%/*}:$PATH
exec 3>&1
set -o pipefail
mark=end-of-check-$SLURM_JOB_ID
run() { if [[ -n $1 ]]; then "$@"; else bash -c "$(sed '1,/^exit /d' "$0")" "$SLUICE_CHECK" "${@:2}"; fi; }
run_and_mark() { run "$@" 2>&1; local status=$?; echo "$mark"; return "$status"; }
said=$(run_and_mark "$@" | LC_ALL=C sed -u "/^$mark/Q; /$mark/{s///;q}" |
  awk '{ print >"/dev/stderr" } NF { last = $0 } END { print substr(last, 1, 300) }' 2>&3)
status=$?
[[ -z $said ]] || scontrol update "JobId=$SLURM_JOB_ID" "Comment=$said"
exit "$status"
)sh";

// Only the site's own text gets here, so a short digest will do.
Blob blob_of(std::string bytes) {
  auto digest = format("check {:x} {}", std::hash<std::string>{}(bytes), bytes.size());
  return {std::move(digest), std::make_shared<const std::string>(std::move(bytes))};
}

Submission submission_for(const State& state, const Check& check, const PartitionConfig& partition,
                          const std::vector<NodeIndex>& nodes) {
  const auto& command = check.command;
  JobSpec spec{.name = "check:" + check.name(), .partitions = partition.name};
  auto& resources = spec.resources;
  resources.min_nodes = resources.max_nodes = static_cast<std::uint32_t>(nodes.size());
  resources.required_nodes = fold_nodes(*state.config, nodes);
  resources.sharing = Sharing::Exclusive;
  resources.memory_per_node = 0;
  spec.time_limit = std::min(command.timeout, partition.max_time);
  spec.priority = kPriority;
  spec.requeue = false;
  spec.work_dir = spec.submit_dir = "/";
  spec.output = check.output.empty() ? "/dev/null" : check.output;
  spec.arguments = {command.program};
  spec.arguments.insert(spec.arguments.end(), command.arguments.begin(), command.arguments.end());
  Environment environment{.variables = {format("PATH={}", kCheckPath), "SLUICE_CHECK=" + check.name()}, .umask = 022};
  set_variables(environment.variables, command.variables);
  return {{std::move(spec)}, blob_of(std::string(kPreamble) + command.script), blob_of(wire::encode(environment))};
}

// The scheduler lays the job out as if the nodes were open.
Result<> start_on_held_nodes(State& state, Job& job, const std::vector<NodeIndex>& nodes) {
  withdraw(state, job);
  auto choices = choices_of(state, *job);
  if (choices.usable.empty()) return fail(format("its job cannot start: {}", reason_name(choices.obstacle)));
  for (const auto node : nodes) state.scheduler->set_usable(node, true);
  const auto start =
      state.scheduler->estimate(candidate_of(state, *job, {{job->key, std::move(choices.usable)}}), state.now);
  for (const auto node : nodes) review_node(state, state.nodes[node]);
  if (!start) return fail("its job cannot have the nodes");
  start_job(state, *start);
  return {};
}

}  // namespace

Result<JobPtr> launch_check(State& state, const Check& check, const PartitionConfig& partition,
                            const std::vector<NodeIndex>& nodes) {
  const auto& settings = health_of(*state.config);
  const Actor owner{.identity = {settings.job_uid, settings.job_gid, settings.job_user, settings.job_user},
                    .admin = true};
  const JobKey key{state.counters.next_key};
  SLUICE_TRY(submit(state, owner, true, submission_for(state, check, partition, nodes), {}));
  Job& job = state.jobs.at(key);
  if (std::ranges::none_of(nodes, [&](NodeIndex node) { return state.nodes[node].record.drain; })) return job.record;
  if (const auto started = start_on_held_nodes(state, job, nodes); !started) {
    end_job(state, job, {JobState::Cancelled});
    return fail(started.error());
  }
  return job.record;
}

}  // namespace sluice::core
