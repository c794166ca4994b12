#include "sim/machine.h"

#include <algorithm>

#include "base/text.h"
#include "config/config.h"

namespace sluice::sim {
namespace {

// The scheduler promises a job particular CPUs, but only a number of licenses. So interchangeable processors are
// licenses, and each job also takes one of more nodes than can ever be needed.
constexpr std::string_view kProcessors = "processors";
// For a node whose line leaves its memory to be found out.
constexpr Megabytes kAssumedMemory = 1 << 20;

void adapt(ClusterConfig& config, Policy policy) {
  config.node.node_timeout = 0;
  config.node.trust_configured_hardware = true;
  config.min_job_age = 1;
  config.max_job_count = kUnlimited;
  // A job beyond a partition's limits would wait for ever.
  config.enforce_partition_limits = PartitionLimitCheck::All;
  for (auto& node : config.nodes) {
    if (node.memory == 0) node.memory = kAssumedMemory;
  }
  if (policy == Policy::Default) return;
  auto& scheduling = config.scheduling;
  scheduling.basic_priority = true;
  scheduling.backfill = true;
  scheduling.backfill_depth = 1;
  scheduling.shortest_first = policy == Policy::ShortestFirst;
}

}  // namespace

std::optional<Policy> parse_policy(std::string_view name) {
  if (name == "default") return Policy::Default;
  if (name == "easy") return Policy::Easy;
  if (name == "shortest-first") return Policy::ShortestFirst;
  return std::nullopt;
}

JobSpec Machine::request_for(const LoggedJob& job) const {
  JobSpec spec{.time_limit = job.time_limit, .work_dir = "/"};
  if (counts_only) {
    spec.resources.licenses = format("{}:{}", kProcessors, job.size);
  } else {
    spec.resources.tasks = job.size;
  }
  return spec;
}

Result<Machine> plain_machine(const Log& log, Policy policy) {
  if (log.processors == 0) return fail("the log has no \"; MaxProcs: N\" line; add one, or give --conf");
  Machine machine{.processors = log.processors, .counts_only = true};
  auto& config = machine.config;
  config.licenses.push_back({.name = std::string(kProcessors), .layers = {{.count = log.processors}}});
  config.scheduling.memory_is_consumable = false;
  // One for each job that can run at once, and for each promise.
  config.nodes.resize(std::min<std::size_t>(log.processors, log.jobs.size()) + config.scheduling.backfill_depth + 1);
  auto& partition = config.partitions.emplace_back(PartitionConfig{.name = "all", .is_default = true});
  for (NodeIndex index = 0; index < config.nodes.size(); ++index) {
    config.nodes[index] = {.name = format("n{}", index),
                           .cpus = 1,
                           .boards = 1,
                           .sockets = 1,
                           .cores_per_socket = 1,
                           .threads_per_core = 1};
    partition.nodes.push_back(index);
  }
  adapt(config, policy);
  return machine;
}

Result<Machine> configured_machine(const std::string& path, Policy policy) {
  auto loaded = config::load_for_daemon(path);
  SLUICE_TRY(loaded);
  Machine machine{std::move(loaded->config)};
  const auto& config = machine.config;
  const auto partition = std::ranges::find_if(config.partitions, &PartitionConfig::is_default);
  if (partition == config.partitions.end()) {
    return fail(format("{}: no partition has Default=YES, so the log's jobs have nowhere to go", printable(path)));
  }
  for (const auto node : partition->nodes) machine.processors += config.nodes[node].cpus;
  adapt(machine.config, policy);
  return machine;
}

}  // namespace sluice::sim
