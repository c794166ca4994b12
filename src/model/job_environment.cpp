#include "model/job_environment.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <optional>

#include "base/text.h"
#include "model/burst_buffer.h"
#include "model/gres_request.h"

namespace sluice {
namespace {

constexpr std::string_view kPrefix = "SLURM_";

// After "SLURM_". Settings such as SLURM_CONF and SLURM_TIME_FORMAT are the user's, and stay.
constexpr auto kJobNames = std::to_array<std::string_view>({
    "CLUSTER_NAME",   "CPUS_ON_NODE",   "CPUS_PER_GPU",   "CPUS_PER_TASK", "DISTRIBUTION",
    "DIST_PLANESIZE", "GTIDS",          "HET_SIZE",       "JOBID",         "LAUNCH_NODE_IPADDR",
    "LOCALID",        "NNODES",         "NODEID",         "NODELIST",      "NODE_ALIASES",
    "NPROCS",         "OVERCOMMIT",     "PRIO_PROCESS",   "PROCID",        "PROFILE",
    "RESTART_COUNT",  "SHARDS_ON_NODE", "TASKS_PER_NODE", "TASK_PID",      "THREADS_PER_CORE",
    "UMASK",          "NETWORK",        "OOM_KILL_STEP",  "TRES_BIND",
});
constexpr auto kJobFamilies = std::to_array<std::string_view>({
    "JOB_",
    "ARRAY_",
    "STEP",
    "NTASKS",
    "MEM_PER_",
    "GPUS",
    "TRES_PER_",
    "SUBMIT_",
    "SRUN_COMM_",
    "TOPOLOGY_",
    "PTY_",
    "CPU_BIND_",
    "HET_JOB_",
    "PACK_",
    "CONTAINER",
});

// What each mpirun passes to the srun that starts its daemons.
constexpr auto kLauncherOptions =
    std::to_array<std::string_view>({"OMPI_MCA_plm_slurm_args", "PRTE_MCA_plm_slurm_args", "HYDRA_LAUNCHER_EXTRA_ARGS",
                                     "I_MPI_HYDRA_BOOTSTRAP_EXEC_EXTRA_ARGS"});

class Collector {
 public:
  explicit Collector(Variables& variables) : variables_(variables) {}

  void set(std::string_view name, std::string_view value) {
    std::string& variable = variables_.emplace_back();
    variable.reserve(kPrefix.size() + name.size() + 1 + value.size());
    variable.append(kPrefix).append(name).append("=").append(value);
  }
  void set(std::string_view name, std::uint64_t value) { set(name, std::to_string(value)); }
  void set_if_asked(std::string_view name, std::string_view value) {
    if (!value.empty()) set(name, value);
  }
  void set_if_asked(std::string_view name, std::uint64_t value) {
    if (value != 0) set(name, value);
  }

 private:
  Variables& variables_;
};

void add_identity(Collector& out, const JobRecord& job) {
  const JobSpec& spec = *job.spec;
  out.set("JOB_ID", job.id);
  out.set("JOBID", job.id);
  out.set("JOB_NAME", spec.name);
  out.set_if_asked("CONTAINER", spec.container);
  out.set_if_asked("CONTAINER_ID", spec.container_id);
  out.set_if_asked("CONTAINER_TYPE", spec.container_type);
  if (spec.oom_kill_step) out.set("OOM_KILL_STEP", *spec.oom_kill_step ? "1" : "0");
  out.set("JOB_USER", job.owner.user);
  out.set("JOB_UID", job.owner.uid);
  out.set("JOB_GID", job.owner.gid);
  out.set("JOB_PARTITION", job.allocation.partition);
  out.set("JOB_START_TIME", job.start_time);
  // Slurm shows a job without a limit as ending in a year.
  out.set("JOB_END_TIME", job.end_time >= kForever ? job.start_time + 365 * 24 * 3600 : job.end_time);
  out.set_if_asked("JOB_ACCOUNT", spec.account);
  out.set_if_asked("JOB_QOS", spec.qos);
  out.set_if_asked("JOB_DEPENDENCY", spec.dependency);
  out.set_if_asked("JOB_RESERVATION", job.allocation.reservation);
  const bool holds_as_typed =
      !spec.resources.licenses.contains('|') && !spec.resources.tres_per_task.contains("license/");
  out.set_if_asked("JOB_LICENSES", holds_as_typed ? spec.resources.licenses : to_string(job.allocation.licenses));
  out.set_if_asked("RESTART_COUNT", job.attempt);
  out.set_if_asked("SUBMIT_DIR", spec.submit_dir);
  out.set_if_asked("SUBMIT_HOST", spec.submit_host);
  out.set_if_asked("PROFILE", spec.profile);
  out.set_if_asked("CPU_FREQ_REQ", spec.cpu_frequency);
  out.set_if_asked("GPU_FREQ", spec.gpu_frequency);
  out.set_if_asked("TRES_BIND", spec.gres_binding);
  out.set_if_asked("NETWORK", spec.network);
  if (!job.array) return;
  out.set("ARRAY_JOB_ID", job.array->id);
  if (!job.array->tasks.empty()) out.set("ARRAY_TASK_ID", job.array->tasks.front());
  out.set("ARRAY_TASK_COUNT", job.array->count);
  out.set("ARRAY_TASK_MIN", job.array->min);
  out.set("ARRAY_TASK_MAX", job.array->max);
  out.set("ARRAY_TASK_STEP", job.array->step);
}

void add_allocation(Collector& out, const JobRecord& job) {
  const auto& shares = job.allocation.shares;
  std::vector<std::uint32_t> cpus;
  std::vector<std::uint32_t> tasks;
  for (const NodeShare& share : shares) {
    cpus.push_back(share.cpus);
    tasks.push_back(share.tasks);
  }
  out.set("JOB_NODELIST", job.allocation.node_list);
  out.set("NODELIST", job.allocation.node_list);
  out.set("JOB_NUM_NODES", shares.size());
  out.set("NNODES", shares.size());
  out.set("JOB_CPUS_PER_NODE", fold_counts(cpus));

  const Resources& resources = job.spec->resources;
  const std::uint64_t task_count = resources.tasks != 0 ? resources.tasks : resources.tasks_per_node * shares.size();
  // With no count asked, mpirun reads this as the room that each node has.
  // Where some threads of each core stay unused, the shares have the room already.
  if (task_count == 0 && resources.threads_per_core == 0) {
    const std::uint32_t width = std::max(resources.cpus_per_task, 1U);
    std::ranges::transform(cpus, tasks.begin(), [&](std::uint32_t count) { return std::max(count / width, 1U); });
  }
  out.set("TASKS_PER_NODE", fold_counts(tasks));
  out.set_if_asked("NTASKS", task_count);
  out.set_if_asked("NPROCS", task_count);
  if (job.memory_per_cpu) out.set("MEM_PER_CPU", *job.memory_per_cpu);
  if (job.memory_per_node && !job.memory_per_cpu) out.set_if_asked("MEM_PER_NODE", *job.memory_per_node);
}

void add_request(Collector& out, const Resources& resources) {
  out.set_if_asked("CPUS_PER_TASK", resources.cpus_per_task);
  out.set_if_asked("TRES_PER_TASK", tres_per_task(resources));
  out.set_if_asked("NTASKS_PER_NODE", resources.tasks_per_node);
  out.set_if_asked("NTASKS_PER_SOCKET", resources.tasks_per_socket);
  out.set_if_asked("NTASKS_PER_CORE", resources.tasks_per_core);
  out.set_if_asked("NTASKS_PER_GPU", resources.tasks_per_gpu);
  out.set_if_asked("THREADS_PER_CORE", resources.threads_per_core);
  out.set_if_asked("GPUS", gpu_option_text(resources.tres_per_job));
  out.set_if_asked("GPUS_PER_NODE", gpu_option_text(resources.tres_per_node));
  out.set_if_asked("GPUS_PER_SOCKET", gpu_option_text(resources.tres_per_socket));
  out.set_if_asked("GPUS_PER_TASK", gpu_option_text(resources.tres_per_task));
  out.set_if_asked("CPUS_PER_GPU", resources.cpus_per_gpu);
  out.set_if_asked("MEM_PER_GPU", resources.memory_per_gpu.value_or(0));
  out.set_if_asked("OVERCOMMIT", resources.overcommit ? 1 : 0);
  out.set_if_asked("DISTRIBUTION", resources.distribution);
  if (const auto [method, size] = split_once(resources.distribution, '='); size && iequals(method, "plane")) {
    out.set("DIST_PLANESIZE", size->substr(0, size->find_first_of(":,")));
  }
}

}  // namespace

std::string_view variable_name(std::string_view variable) { return variable.substr(0, variable.find('=')); }

void set_variables(Variables& variables, Variables overrides) {
  std::vector<std::string_view> names;
  names.reserve(overrides.size());
  std::ranges::transform(overrides, std::back_inserter(names), variable_name);
  std::ranges::sort(names);
  std::erase_if(variables, [&](const auto& old) { return std::ranges::binary_search(names, variable_name(old)); });
  variables.insert(variables.end(), std::move_iterator(overrides.begin()), std::move_iterator(overrides.end()));
}

bool describes_a_job(std::string_view name) {
  if (name == "SLURMD_NODENAME") return true;
  if (!name.starts_with(kPrefix)) return false;
  name.remove_prefix(kPrefix.size());
  return name.contains("_HET_GROUP_") || name.contains("_PACK_GROUP_") ||
         std::ranges::find(kJobNames, name) != kJobNames.end() ||
         std::ranges::any_of(kJobFamilies, [&](std::string_view family) { return name.starts_with(family); });
}

void drop_job_variables(Variables& variables) {
  std::erase_if(variables, [](const std::string& variable) { return describes_a_job(variable_name(variable)); });
}

std::string tres_per_task(const Resources& resources) {
  std::vector<std::string> parts;
  if (resources.cpus_per_task != 0) parts.push_back(format("cpu={}", resources.cpus_per_task));
  if (!resources.tres_per_task.empty()) parts.push_back(resources.tres_per_task);
  return join(parts);
}

std::string fold_counts(std::span<const std::uint32_t> counts) {
  std::string text;
  for (auto first = counts.begin(); first != counts.end();) {
    const auto last = std::find_if(first, counts.end(), [&](std::uint32_t count) { return count != *first; });
    text.append(text.empty() ? "" : ",").append(std::to_string(*first));
    if (last - first > 1) text += format("(x{})", last - first);
    first = last;
  }
  return text;
}

Variables job_variables(const JobRecord& job, std::string_view cluster_name) {
  Variables variables;
  variables.reserve(48);
  Collector out(variables);
  out.set("CLUSTER_NAME", cluster_name);
  add_identity(out, job);
  add_allocation(out, job);
  add_request(out, job.spec->resources);
  if (job.buffer) set_variables(variables, (*job.buffer)->variables);
  for (const auto name : kLauncherOptions) variables.push_back(std::string(name).append("=--external-launcher"));
  return variables;
}

Variables topology_variables(const NodeShare& share) {
  std::string pattern;
  for (auto levels = split(share.switches, ".").size(); levels > 0; --levels)
    pattern += share.in_block ? "block." : "switch.";
  return {format("SLURM_TOPOLOGY_ADDR={}{}{}", share.switches, pattern.empty() ? "" : ".", share.node),
          format("SLURM_TOPOLOGY_ADDR_PATTERN={}node", pattern)};
}

Variables component_variables(std::span<const JobPtr> components, std::string_view cluster_name) {
  Variables variables;
  if (components.size() < 2) return variables;
  Collector(variables).set("HET_SIZE", components.size());
  for (std::size_t offset = 0; offset < components.size(); ++offset) {
    for (std::string& variable : job_variables(*components[offset], cluster_name)) {
      if (!variable.starts_with(kPrefix)) continue;
      variables.push_back(std::move(variable.insert(variable.find('='), format("_HET_GROUP_{}", offset))));
    }
  }
  return variables;
}

}  // namespace sluice
