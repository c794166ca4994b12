#include "steps/step_variables.h"

#include <algorithm>
#include <array>

#include "base/hostlist.h"
#include "base/text.h"
#include "model/distribution.h"

namespace sluice::steps {
namespace {

// What --preserve-env leaves as srun found it.
constexpr auto kPreserved = std::to_array<std::string_view>(
    {"SLURM_NTASKS", "SLURM_NPROCS", "SLURM_NNODES", "SLURM_JOB_NUM_NODES", "SLURM_TASKS_PER_NODE"});

template <class Value>
void set(Variables& variables, std::string_view name, const Value& value) {
  variables.push_back(format("SLURM_{}={}", name, value));
}

void erase_family(Variables& variables, std::string_view prefix) {
  std::erase_if(variables, [&](const std::string& variable) { return variable.starts_with(prefix); });
}

Variables whole_step_variables(const wire::StepLaunch& launch, bool preserve) {
  const auto& [spec, layout] = launch;
  std::vector<std::string> nodes;
  std::vector<std::uint32_t> counts;
  for (const auto& place : layout.places) {
    nodes.push_back(place.node);
    counts.push_back(place.ranks.size());
  }
  Variables variables;
  set(variables, "STEP_ID", layout.id);
  set(variables, "STEPID", layout.id);
  set(variables, "STEP_NODELIST", fold_hostlist(nodes));
  set(variables, "STEP_NUM_NODES", nodes.size());
  set(variables, "STEP_NUM_TASKS", layout.tasks);
  set(variables, "STEP_TASKS_PER_NODE", fold_counts(counts));
  set(variables, "LAUNCH_NODE_IPADDR", spec.srun_address);
  set(variables, "SRUN_COMM_HOST", spec.srun_address);
  // srun listens on no port.
  set(variables, "SRUN_COMM_PORT", 0);
  set(variables, "STEP_LAUNCHER_PORT", 0);
  set(variables, "UMASK", format("{:04o}", spec.umask));
  set(variables, "PRIO_PROCESS", spec.srun_priority);
  if (spec.kill_on_out_of_memory || spec.outlast_out_of_memory)
    set(variables, "OOM_KILL_STEP", spec.kill_on_out_of_memory ? 1 : 0);
  if (spec.terminal) {
    set(variables, "PTY_WIN_ROW", spec.terminal->rows);
    set(variables, "PTY_WIN_COL", spec.terminal->columns);
  }
  if (!preserve) {
    set(variables, "NTASKS", layout.tasks);
    set(variables, "NPROCS", layout.tasks);
    set(variables, "NNODES", nodes.size());
    set(variables, "TASKS_PER_NODE", fold_counts(counts));
  }
  if (layout.parts.size() > 1) {
    // The parts are one program, and libraries derive its rendezvous from these.
    set(variables, "JOB_ID", layout.parts.front().job);
    set(variables, "JOBID", layout.parts.front().job);
    set(variables, "NODELIST", fold_hostlist(nodes));
  }
  return variables;
}

// Puts what the step asked for in the place of what the job did.
void describe_request(Variables& variables, const Resources& asked) {
  Variables changes;
  const auto set_if_asked = [&](std::string_view name, std::uint32_t value) {
    if (value != 0) set(changes, name, value);
  };
  erase_family(variables, "SLURM_CPUS_PER_TASK=");
  erase_family(variables, "SLURM_TRES_PER_TASK=");
  set_if_asked("CPUS_PER_TASK", asked.cpus_per_task);
  if (const auto tres = tres_per_task(asked); !tres.empty()) set(changes, "TRES_PER_TASK", tres);
  set_if_asked("NTASKS_PER_NODE", asked.tasks_per_node);
  set_if_asked("NTASKS_PER_CORE", asked.tasks_per_core);
  set_if_asked("THREADS_PER_CORE", asked.threads_per_core);
  set_if_asked("OVERCOMMIT", asked.overcommit ? 1 : 0);
  if (asked.memory_per_cpu || asked.memory_per_node) erase_family(variables, "SLURM_MEM_PER_");
  if (asked.memory_per_cpu) set(changes, "MEM_PER_CPU", *asked.memory_per_cpu);
  if (asked.memory_per_node) set(changes, "MEM_PER_NODE", *asked.memory_per_node);
  if (!asked.distribution.empty()) set(changes, "DISTRIBUTION", asked.distribution);
  set_if_asked("DIST_PLANESIZE", parse_distribution(asked.distribution).value_or(Distribution{}).plane_size);
  set_variables(variables, std::move(changes));
}

// A step does not inherit its job's container.
void describe_container(Variables& variables, const wire::PartSpec& part) {
  erase_family(variables, "SLURM_CONTAINER");
  if (!part.container.empty()) set(variables, "CONTAINER", part.container);
  if (!part.container_id.empty()) set(variables, "CONTAINER_ID", part.container_id);
  if (!part.container_type.empty()) set(variables, "CONTAINER_TYPE", part.container_type);
}

}  // namespace

void describe_step(wire::StepLaunch& launch, std::span<const JobPtr> components, std::string_view cluster_name) {
  for (std::size_t at = 0; at < launch.spec.parts.size(); ++at) {
    auto& part = launch.spec.parts[at];
    auto described = job_variables(*components[launch.layout.parts[at].het_offset], cluster_name);
    set_variables(described, component_variables(components, cluster_name));
    if (launch.spec.kind == wire::StepKind::Tasks) {
      describe_request(described, part.resources);
      describe_container(described, part);
    }
    set_variables(described, whole_step_variables(launch, part.preserve_env));
    Variables preserved;
    std::ranges::copy_if(part.variables, std::back_inserter(preserved), [&](const std::string& variable) {
      const auto name = variable_name(variable);
      return name == "SLURM_JOB_NAME" || (part.preserve_env && std::ranges::count(kPreserved, name) != 0);
    });
    set_variables(described, std::move(preserved));
    // The script's variables name all of the job's GPUs; each task is told its own.
    const auto& shares = components[launch.layout.parts[at].het_offset]->allocation.shares;
    if (std::ranges::any_of(shares, [](const NodeShare& share) { return !share.gres.empty(); })) {
      std::erase_if(part.variables, [](const auto& variable) { return is_gpu_variable(variable_name(variable)); });
    }
    drop_job_variables(part.variables);
    set_variables(part.variables, std::move(described));
  }
}

Variables place_variables(const wire::StepLayout& layout, std::uint32_t place) {
  const auto& here = layout.places[place];
  std::vector<std::string> ranks;
  here.ranks.for_each([&](std::uint32_t rank) { ranks.push_back(std::to_string(rank)); });
  Variables variables;
  set(variables, "NODEID", place);
  set(variables, "GTIDS", join(ranks));
  set(variables, "CPUS_ON_NODE", here.cpus);
  set_variables(variables,
                topology_variables({.node = here.node, .switches = here.switches, .in_block = here.in_block}));
  return variables;
}

}  // namespace sluice::steps
