#include "documents/steps.h"

#include <array>

#include "base/text.h"
#include "documents/job_schema.h"
#include "model/sluid.h"

namespace sluice::documents {
namespace {

using namespace render;
using Step = const StepRow&;

// Slurm's number for "none".
constexpr std::uint32_t kNoTask = 0xfffffffe;

const Object<Listing<StepRow>>& steps_reply_schema() {
  static const Object<StepRow> step{
      "step_info",
      {
          {"array.job_id", "Its job's array, or 0", [](Step s) { return s.job.job.array ? s.job.job.array->id : 0; }},
          {"array.task_id", "Its job's index", [](Step s) { return s.job.task.value_or(kNoTask); }},
          {"cluster", "The cluster's name", [](Step s) -> auto& { return s.job.context.cluster; }},
          {"container", "The OCI bundle's path", [](Step s) -> auto& { return s.step.container; }},
          {"container_id", "The container's name", [](Step s) -> auto& { return s.step.container_id; }},
          {"container_type", "The kind of container", [](Step s) -> auto& { return s.step.container_type; }, since(45)},
          {"cpu.frequency.min", "Unused", types::number()},
          {"cpu.frequency.max", "Unused", types::number()},
          {"cpu.frequency.governor", "Unused", types::number()},
          {"tres.per.cpu", "Unused", types::text()},
          {"tres.per.memory", "Unused", types::text()},
          {"tres.per.step", "Unused", types::text()},
          {"tres.per.node", "Unused", types::text()},
          {"tres.per.socket", "Unused", types::text()},
          {"tres.per.task", "Unused", types::text()},
          {"tres.allocation", "What it has",
           [](Step s) { return s.step.id == kBatchStep ? "" : format_tres(s.tres()); }},
          {"tres.binding", "Unused", types::text()},
          {"tres.frequency", "Unused", types::text()},
          {"name", "Its name", [](Step s) -> auto& { return s.step.name; }},
          {"network", "Unused", types::text()},
          {"nodes", "Its nodes", [](Step s) -> auto& { return s.step.node_list; }},
          {"number_cpus", "Its CPUs; 0 for a script", [](Step s) { return s.step.id == kBatchStep ? 0 : s.step.cpus; }},
          {"number_tasks", "Its tasks", [](Step s) { return s.step.tasks; }},
          {"partition", "Its job's partition", [](Step s) { return s.job.partition; }},
          {"reserved_ports", "Unused", types::text()},
          {"time.running", "The seconds it has run", [](Step s) { return Number64(s.elapsed()); }},
          {"time.start", "When it started", [](Step s) { return instant(s.step.start_time); }},
          {"time.limit", "In minutes", [](Step s) { return minutes(s.time_limit()); }},
          {"srun.host", "Where its srun runs", [](Step s) -> auto& { return s.step.srun_host; }},
          {"srun.pid", "That process", [](Step s) { return s.step.srun_pid; }},
          {"state", "Its state", kJobStates, [](Step s) { return std::array{state_name(s.step.state)}; }},
          {"sluid", "The id of its job's attempt", [](Step s) { return sluid_of(s.job.job); }},
          {"id", "JOB.STEP", [](Step s) { return format("{}.{}", s.job.job.id, step_name(s.step.id)); }},
          {"stderr", "Unused", types::text()},
          {"stdin", "Unused", types::text()},
          {"stdout", "Unused", types::text()},
          {"stdin_expanded", "Unused", types::text()},
          {"stdout_expanded", "Unused", types::text()},
          {"stderr_expanded", "Unused", types::text()},
          {"submit_line", "The command that started it", [](Step s) -> auto& { return s.step.submit_line; }},
          {"task.distribution", "How its tasks are laid out", [](Step s) { return s.layout(); }},
          {"user", "Its owner", [](Step s) -> auto& { return s.job.job.owner.user; }},
      }};
  static const auto schema = listing_reply("openapi_step_info_msg", "steps", "The running steps", step);
  return schema;
}

}  // namespace

Result<> write_steps(wire::Client& client, JobsQuery query, const StepTest& wanted, Reply& reply) {
  query.request.with_steps = true;
  const Context context{.now = wall_clock(), .cluster = reply.meta.cluster};
  const auto rows = [&](const Emit<StepRow>& emit) -> Result<> {
    bool any = false;
    SLUICE_TRY(for_each_job(client, query, [&](const JobView& view, const wire::JobPage& page) -> Result<bool> {
      for (const auto& step : steps_of(*view.job, page.steps)) {
        if (!wanted(*view.job, step)) continue;
        any = true;
        SLUICE_TRY(emit({{view, context}, step}));
      }
      return true;
    }));
    if (query.must_find && !any) return fail(ErrorCode::InvalidJobId);
    return {};
  };
  return reply.write(steps_reply_schema(), {rows, context.now});
}

}  // namespace sluice::documents
