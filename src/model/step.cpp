#include "model/step.h"

#include "base/text.h"
#include "model/extern_step.h"
#include "model/job_marks.h"
#include "model/job_tres.h"

namespace sluice {
namespace {

// How the script ended, which is not how the job did if the controller ended it.
JobState batch_step_state(const JobRecord& job) {
  if (is_active(job.state)) return job.state;
  if (job.completing.contains(job.allocation.batch_share)) return JobState::Running;
  // Another step may have been the one that ran out.
  if (job.state == JobState::OutOfMemory && job.exit.code != 0) return JobState::Failed;
  const bool by_itself =
      job.state == JobState::Completed || job.state == JobState::Failed || job.state == JobState::OutOfMemory;
  return by_itself && (job.exit.signal == 0 || job.state == JobState::OutOfMemory) ? job.state : JobState::Cancelled;
}

}  // namespace

std::string step_name(StepId id) {
  switch (id) {
    case kBatchStep: return "batch";
    case kExternStep: return "extern";
    case kInteractiveStep: return "interactive";
    default: return std::to_string(id);
  }
}

std::optional<StepId> parse_step_id(std::string_view text) {
  for (const StepId special : {kBatchStep, kExternStep, kInteractiveStep}) {
    if (iequals(text, step_name(special))) return special;
  }
  return parse_number<StepId>(text);
}

std::optional<StepRecord> batch_step_of(const JobRecord& job) {
  const bool has_script = job.spec->kind == JobKind::Batch && (!job.het || job.het->offset == 0);
  if (!has_script || job.gates != 0 || job.allocation.batch_share >= job.allocation.shares.size()) return std::nullopt;
  const auto& share = job.allocation.shares[job.allocation.batch_share];
  const auto state = batch_step_state(job);
  return StepRecord{.attempt = attempt_of(job),
                    .id = kBatchStep,
                    .name = "batch",
                    .state = state,
                    .start_time = job.start_time,
                    .end_time = is_over(state) ? job.end_time : 0,
                    .node_list = share.node,
                    .nodes = 1,
                    .tasks = 1,
                    .cpus = share.cpus,
                    .memory = share.memory,
                    .exit = job.exit,
                    .usage = job.batch_usage,
                    .gres = tres_of(share.gres),
                    .container = job.spec->container,
                    .container_id = job.spec->container_id,
                    .container_type = job.spec->container_type};
}

std::optional<StepRecord> extern_step_of(const JobRecord& job) {
  if (!has_mark(job, Mark::Contained)) return std::nullopt;
  const Allocation& held = job.allocation;
  const auto nodes = static_cast<std::uint32_t>(held.shares.size());
  const auto state = is_active(job.state) ? job.state : is_finished(job) ? JobState::Completed : JobState::Running;
  std::vector<Gres> gres;
  for (const auto& share : held.shares) gres.insert(gres.end(), share.gres.begin(), share.gres.end());
  return StepRecord{.attempt = attempt_of(job),
                    .id = kExternStep,
                    .name = "extern",
                    .state = state,
                    .start_time = job.start_time,
                    .end_time = is_over(state) ? job.end_time : 0,
                    .node_list = held.node_list,
                    .nodes = nodes,
                    .tasks = nodes,
                    .cpus = allocated_cpus(held),
                    .memory = allocated_memory(held),
                    .gres = tres_of(gres)};
}

}  // namespace sluice
