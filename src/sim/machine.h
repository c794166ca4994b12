// The cluster that a log is replayed on, and how a logged job asks it for room.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/cluster.h"
#include "model/job_spec.h"
#include "sim/swf.h"

namespace sluice::sim {

enum class Policy { Default, Easy, ShortestFirst };

std::optional<Policy> parse_policy(std::string_view name);

struct Machine {
  ClusterConfig config;
  std::uint64_t processors = 0;
  bool counts_only = false;  // Its processors are interchangeable, and belong to no node.

  JobSpec request_for(const LoggedJob& job) const;
};

// Of the log's MaxProcs.
Result<Machine> plain_machine(const Log& log, Policy policy);
// The default partition of a slurm.conf.
Result<Machine> configured_machine(const std::string& path, Policy policy);

}  // namespace sluice::sim
