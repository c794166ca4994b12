// What one node of a job has left for a step.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/job.h"
#include "steps/gres_room.h"
#include "wire/step_spec.h"

namespace sluice::steps {

// What an Allocation does not say of a node.
struct NodeFacts {
  std::string name;
  std::uint32_t threads_per_core = 0;  // 0 counts as 1.
  std::vector<std::string> features;
};

struct Holding {
  StepId step = 0;
  wire::StepPlace place;
};

struct JobNode {
  const NodeShare* share = nullptr;
  const NodeFacts* facts = nullptr;
  std::span<const Holding> holdings;
};

// What a step needs on any node, for however many tasks it has there.
struct Needs {
  std::uint32_t cpus_per_task = 1;
  std::uint32_t tasks_per_core = 0;
  std::uint32_t threads_per_core = 0;
  std::uint32_t most_tasks = kUnlimited;
  Megabytes memory_per_node = 0;
  Megabytes memory_per_cpu = 0;
  bool memory_inherited = false;
  bool exact = false;  // Else all of the job's CPUs on the node.
  bool overlap = false;
  bool overcommit = false;
  bool whole_cores = true;
  std::shared_ptr<const GresNeeds> gres;  // Unset if it takes none.
};

class NodeRoom {
 public:
  NodeRoom(const JobNode& node, const Needs& needs);

  // How many tasks get CPUs of their own, and how many may run at all.
  std::uint32_t comfortable_tasks() const;
  std::uint32_t most_tasks() const;
  // For 1 to most_tasks() tasks. The ranks are left empty.
  // `pooled` is as GresRoom::take() has it.
  wire::StepPlace take(std::uint32_t tasks, std::span<const std::uint64_t> pooled = {}) const;
  // The most of a pooled ask that the node can give.
  std::uint64_t most_of(const GresAsk& ask) const;

 private:
  // What is handed out as a whole: a core, or one of its threads.
  struct Unit {
    std::size_t first = 0;  // In ids_.
    std::uint32_t ids = 0;
    std::uint32_t cpus = 0;
    std::uint32_t usable = 0;  // The CPUs that this step's tasks may occupy.
    bool held = false;
  };

  void find_units(const JobNode& node);
  std::uint32_t tasks_by_memory() const;
  std::uint64_t affordable_gpus() const;
  std::uint32_t limit_by_gres(std::uint32_t tasks) const;

  const NodeShare* share_;
  Needs needs_;
  std::vector<std::uint32_t> ids_;
  std::vector<Unit> units_;  // Those that the step may have, the free ones first.
  std::uint64_t task_width_ = 1;
  std::uint64_t usable_cpus_ = 0;
  Megabytes free_memory_ = 0;
  std::optional<GresRoom> gres_;
};

}  // namespace sluice::steps
