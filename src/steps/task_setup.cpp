#include "steps/task_setup.h"

#include <algorithm>

#include "base/text.h"
#include "model/distribution.h"
#include "model/file_pattern.h"
#include "steps/binding.h"
#include "steps/device_binding.h"
#include "steps/rank_programs.h"
#include "steps/step_variables.h"

namespace sluice::steps {
namespace {

// What binding reads of a part, with the defaults that depend on the place and the site filled in.
wire::PartSpec for_binding(const wire::PartSpec& part, const wire::StepPlace& place, const NodeSettings& settings) {
  wire::PartSpec bound{.resources = part.resources,
                       .exact = part.exact,
                       .sharing = part.sharing,
                       .cpu_bind = part.cpu_bind,
                       .memory_bind = part.memory_bind,
                       .hint = part.hint};
  auto& asked = bound.resources;
  if (asked.cpus_per_gpu != 0 && asked.cpus_per_task == 0)
    asked.cpus_per_task = std::max(place.cpus / place.ranks.size(), 1U);
  auto distribution = parse_distribution(asked.distribution).value_or(Distribution{});
  if (settings.fill_sockets_in_turn && distribution.sockets == CpuSpread::Default &&
      distribution.nodes != NodeSpread::Plane) {
    distribution.sockets = CpuSpread::Block;
    asked.distribution = to_string(distribution);
  }
  return bound;
}

}  // namespace

Result<std::vector<TaskSetup>> plan_tasks(const wire::StepLaunch& launch, std::uint32_t place, const JobRecord& job,
                                          const NodeSettings& settings, const CpuMap& cpus) {
  const auto& spec = launch.spec;
  const auto& layout = launch.layout;
  const auto& here = layout.places[place];
  const auto& part = spec.parts[here.part];
  const auto common = place_variables(layout, place);
  std::vector<TaskSetup> tasks;
  here.ranks.for_each([&](std::uint32_t rank) {
    const auto stream = [&](const wire::StreamSpec& asked) -> TaskStream {
      if (asked.only_rank.value_or(rank) != rank) return {};
      if (asked.route != wire::Route::File) return {asked.route};
      return {asked.route, expand_file_pattern(asked.pattern, part.work_dir, job, {layout.id, here.node, place, rank})};
    };
    TaskSetup task{.rank = rank,
                   .arguments = arguments_of(part, rank - layout.parts[here.part].first_rank),
                   .variables = common,
                   .input = stream(spec.input),
                   .output = stream(spec.output),
                   .error = stream(spec.error),
                   .terminal = spec.terminal && rank == 0};
    task.variables.push_back(format("SLURM_PROCID={}", rank));
    task.variables.push_back(format("SLURM_LOCALID={}", tasks.size()));
    tasks.push_back(std::move(task));
  });
  if (spec.kind == wire::StepKind::Tasks) {
    const auto site_default = format("{},{}", settings.task_plugin_param, job.allocation.cpu_bind);  // The last wins.
    SLUICE_TRY(bind_tasks(tasks, for_binding(part, here, settings), here, site_default, cpus));
  }
  SLUICE_TRY(bind_devices(tasks, part, here, cpus));
  return tasks;
}

}  // namespace sluice::steps
