#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "base/error.h"
#include "model/cluster.h"
#include "model/gres_request.h"

namespace sluice::scheduler {

// Amounts of the resources of which a job gives only the total, such as --gpus. In the order of GresRule::asks.
constexpr std::size_t kMaxPools = 4;
using Pooled = std::array<std::uint32_t, kMaxPools>;

struct GresRule {
  std::vector<GresAsk> asks;  // The pooled ones first. None is for a count of 0.
  std::uint32_t cpus_per_gpu = 0;
  std::uint32_t least_gpus = 0;  // On any node.
  // With --ntasks-per-gpu a GPU's tasks stay together, so placement counts such bundles and not tasks.
  std::uint32_t tasks_per_bundle = 1;
  bool enforce_binding = false;
  SharePolicy sharing;

  Pooled totals() const;
  // Whether what a node gives depends on its number of tasks.
  bool follows_tasks() const;
};

// Fails with InvalidGres.
Result<GresRule> gres_rule_of(const ClusterConfig& config, const Resources& resources);

}  // namespace sluice::scheduler
