// The counts of jobs and the figures of nodes that a caller may see, a page at a time.
#pragma once

#include "core/census.h"
#include "core/privacy.h"
#include "wire/figures.h"

namespace sluice::core {

class FigureListing {
 public:
  FigureListing(const State& state, Sight sight, const wire::FigureQuery& query);

  // Returns whether there are more. Fails with Unreachable if the nodes have changed under it.
  Result<bool> next_page(State& state, wire::Figures& page);

 private:
  void add_partitions(wire::Figures& page) const;
  bool add_jobs(const Census& census, wire::Figures& page);
  bool add_nodes(State& state, wire::Figures& page);

  Sight sight_;
  wire::FigureQuery query_;
  std::shared_ptr<const ClusterConfig> config_;
  bool first_ = true;
  std::optional<Census::Key> last_cohort_;  // Only compared: its names may have gone.
  NodeIndex next_node_ = 0;
};

// The actor whose sight a scrape has, by MetricsAuthUsers and MetricsParameters.
Result<Actor> metrics_reader(const ClusterConfig& config, Actor actor);

}  // namespace sluice::core
