// A request in the form that placement reads. Jobs that differ only in time limit and size of memory share one Shape.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "base/error.h"
#include "model/constraint.h"
#include "model/distribution.h"
#include "scheduler/gres_rule.h"
#include "scheduler/inventory.h"
#include "scheduler/ledger.h"
#include "scheduler/scheduler.h"

namespace sluice::scheduler {

enum class MemoryBasis : std::uint8_t { None, PerNode, PerCpu, PerGpu, WholeNode };

// What a job needs of each of its nodes. 0 is "not asked".
struct NodeRule {
  std::uint32_t cpus_per_task = 1;
  std::uint32_t least_tasks = 1;
  std::uint32_t most_tasks = kUnlimited;
  std::uint32_t tasks_per_socket = 0;
  std::uint32_t tasks_per_core = 0;
  std::uint32_t threads_per_core = 0;
  std::uint32_t min_cpus = 0;
  Consumable consumable = Consumable::Core;
  MemoryBasis memory_basis = MemoryBasis::None;
  bool whole_node = false;
  bool overcommit = false;
  bool fill_sockets_in_turn = false;  // Otherwise tasks alternate between sockets.
  // --core-spec and --thread-spec: the job has the whole node, and leaves these unused instead of the node's own.
  std::optional<std::uint32_t> specialized_cores;
  std::optional<std::uint32_t> specialized_threads;
};

struct NodeQuota {
  NodeRanges nodes;
  std::uint32_t count = 0;
};

// One way to meet the constraint.
struct Alternative {
  NodeRanges nodes;
  std::vector<NodeQuota> quotas;
  // If set, any other node must reboot to get the job's features, and so must be empty.
  std::optional<NodeRanges> booted;
};

struct RequiredNode {
  Position node = 0;
  std::uint32_t tasks = 0;  // Set by -m arbitrary.
};

// How many nodes a job gets, and how its tasks fall on them.
struct Extent {
  std::uint32_t min_nodes = 1;
  std::uint32_t max_nodes = 1;
  std::vector<std::uint32_t> node_counts;  // If any, the only ones allowed.
  std::vector<RequiredNode> required;      // Ascending.
  std::uint32_t tasks = 0;                 // In bundles. 0: as many as its CPUs can run.
  Pooled pooled{};
  bool widest = false;  // It takes as many nodes as it may, not as few.
  bool contiguous = false;
  bool spread = false;
  bool pack = false;
  bool least_loaded = false;
  std::uint32_t plane_size = 1;
  const Fabric* fabric = nullptr;  // Null if no topology guides the choice.
  std::uint32_t switches = 0;
  std::uint32_t segment = 0;  // If set, node_counts has only its multiples.
  bool spread_segments = false;
  bool consolidate_segments = false;

  const RequiredNode* find_required(Position node) const;
};

// Remembers the answers to a question that holds up to some size of memory, and fails above it.
struct MemoryThreshold {
  std::optional<Megabytes> holds_up_to;
  std::optional<Megabytes> fails_from;

  template <class Ask>
  bool holds(Megabytes memory, Ask ask) {
    if (holds_up_to && memory <= *holds_up_to) return true;
    if (fails_from && memory >= *fails_from) return false;
    const bool answer = ask();
    (answer ? holds_up_to : fails_from) = memory;
    return answer;
  }
};

struct Terms;

struct Shape {
  Manners manners;
  NodeRule rule;
  GresRule gres;
  double part_of_partition = 0;   // Roughly: of its CPUs or of its GPUs, whichever is more.
  const Fabric* fence = nullptr;  // If set, no other job may run in the leaves that it has nodes of.
  std::uint32_t reach = 0;        // The level below which it preempts others; 0 if it never does.
  Prey prey;
  Extent extent;
  std::vector<Alternative> alternatives;  // The best first.
  std::shared_ptr<const FeatureTest> batch_node;
  std::shared_ptr<const Terms> terms;  // Null for most.

  mutable MemoryThreshold fits_configured;
  mutable MemoryThreshold fits_usable;
  mutable std::uint64_t usable_version = 0;  // Of the usable nodes that fits_usable speaks of.

  bool may_use(Position node) const;
};

struct Demand {
  std::shared_ptr<const Shape> shape;
  Megabytes memory = 0;  // For each node, CPU or GPU, as the shape says.
};

// Whether the job sets its own specialized CPUs, and so has its nodes to itself.
bool specializes(const ClusterConfig& config, const Resources& resources);
bool keeps_leaves(const PartitionConfig& partition, const Resources& resources);
MemoryBasis memory_basis_of(const Resources& resources);
Megabytes memory_of(const Resources& resources);

// Fails on what is wrong whatever the nodes' sizes: unknown names and malformed expressions.
Result<Shape> compile_shape(const Inventory& inventory, Choice choice);
// Why no idle nodes of the partition can hold the request.
Error explain_misfit(const Inventory& inventory, const Choice& choice, const Shape& shape);

}  // namespace sluice::scheduler
