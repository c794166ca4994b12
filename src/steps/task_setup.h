// How a supervisor starts each task of its place.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/cluster.h"
#include "model/job_environment.h"
#include "wire/step_spec.h"

namespace sluice::steps {

// A node's CPUs by their number in NodeShare::cpu_ids. The daemon learns it once, so no step has to.
struct CpuMap {
  std::uint32_t cores_per_socket = 0;
  std::uint32_t threads_per_core = 0;
  // Both are empty unless the node's definition matches its hardware; then nothing is bound.
  std::vector<std::uint32_t> os_cpus;
  std::vector<std::uint32_t> numa_nodes;
};

struct MemoryBinding {
  bool preferred = false;            // MPOL_PREFERRED, and not MPOL_BIND.
  std::vector<std::uint32_t> nodes;  // Empty: leave the policy alone.
};

struct TaskStream {
  wire::Route route = wire::Route::Nowhere;
  std::string path;  // For Route::File. Tasks may share one: truncate each path once, and write with O_APPEND.
};

struct TaskSetup {
  std::uint32_t rank = 0;
  std::vector<std::string> arguments;
  // To merge into the part's variables. The supervisor adds SLURM_TASK_PID, and what it gives any process on its
  // node: SLURMD_NODENAME, SLURM_CONF, SLUICE_SOCKET, TMPDIR and so on.
  Variables variables;
  TaskStream input;
  TaskStream output;
  TaskStream error;
  bool terminal = false;
  std::vector<std::uint32_t> os_cpus;  // For sched_setaffinity; empty: leave it alone.
  MemoryBinding memory;
  std::string report;  // For the task's standard error before it starts: --cpu-bind=verbose.
};

// By local rank. `job` is the place's component, for file patterns. Fails if a binding lies outside the step's CPUs.
Result<std::vector<TaskSetup>> plan_tasks(const wire::StepLaunch& launch, std::uint32_t place, const JobRecord& job,
                                          const NodeSettings& settings, const CpuMap& cpus);

}  // namespace sluice::steps
