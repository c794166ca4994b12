// The machine and the jobs of each case.
#pragma once

#include <cstdint>
#include <random>
#include <string>

#include "base/error.h"
#include "core/state.h"
#include "model/cluster.h"
#include "model/job_spec.h"

namespace sluice::bench {

enum class Case : std::uint8_t {
  Mixed,
  Distinct,    // No two requests alike.
  Fragmented,  // Long one-CPU jobs are spread over all nodes.
  Blocks,      // Block topology.
  Preemption,  // Wide urgent jobs keep arriving.
};

// Writes the files into `folder`, and reads them as the controller would.
Result<ClusterConfig> make_config(const std::string& folder, std::uint32_t nodes, Case kind);

class Workload {
 public:
  Workload(Case kind, std::uint32_t nodes, unsigned seed) : kind_(kind), nodes_(nodes), dice_(seed) {}

  core::Actor next_user();
  JobSpec next_job();
  // One that lasts, on the given node.
  JobSpec splinter(const std::string& node);
  JobSpec urgent_job();
  // Jobs end early: after 5% to 100% of their limit.
  Seconds run_time(Seconds limit) { return limit * between(5, 100) / 100; }

 private:
  std::uint32_t between(std::uint32_t low, std::uint32_t high) { return low + dice_() % (high - low + 1); }
  template <class T>
  T one_of(std::initializer_list<T> values) {
    return values.begin()[dice_() % values.size()];
  }
  Resources next_resources();

  Case kind_;
  std::uint32_t nodes_;
  std::mt19937 dice_;
  std::uint64_t made_ = 0;
};

}  // namespace sluice::bench
