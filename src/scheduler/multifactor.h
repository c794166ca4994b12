// The terms of priority/multifactor.
#pragma once

#include <vector>

#include "model/cluster.h"
#include "model/priority.h"
#include "scheduler/scheduler.h"

namespace sluice::scheduler {

class Multifactor {
 public:
  // The configuration must outlive it.
  explicit Multifactor(const ClusterConfig& config);

  // Whether request_terms() can give any points.
  bool weighs_requests() const;
  // The terms that stay the same while the job waits.
  PriorityFactors request_terms(const Choice& choice) const;
  PriorityTerm age_term(Seconds age) const;

 private:
  double size_factor(const Choice& choice) const;

  const ClusterConfig& config_;
  double cpus_ = 0;
  double top_partition_factor_ = 0;
  std::vector<std::vector<double>> tres_totals_;  // By partition, then by weight.
};

// Without the site factor and nice.
double weighted_sum(const PriorityFactors& factors);

}  // namespace sluice::scheduler
