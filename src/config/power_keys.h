// How the keys of power saving reach the model, and the PowerAction lines of slurm.conf.
#pragma once

#include <memory>
#include <vector>

#include "config/key.h"
#include "model/power.h"

namespace sluice::config {

// Gives the configuration settings of its own, to change.
PowerSettings& own_power(ClusterConfig& config);

template <auto... Path>
void set_power(ClusterConfig& config, const Value& value) {
  set<Path...>(own_power(config), value);
}

// The words about power of SlurmctldParameters, SchedulerParameters and ReconfigFlags.
void store_power_parameters(ClusterConfig& config, const Value& value);
void store_power_scheduling(ClusterConfig& config, const Value& value);
void store_power_reconfiguring(ClusterConfig& config, const Value& value);

struct PowerActionLine {
  bool on_node = false;
  std::string program;
};
Keys<PowerActionLine> power_action_keys();
void add_power_action(Statement statement, ClusterConfig& config, Report& report);
// Once the nodes, the partitions and the cluster's keys are there.
void check_power(const ClusterConfig& config, Report& report);

// SuspendExcNodes, SuspendExcParts and SuspendExcStates, made out.
struct Exclusions {
  struct Spares {
    std::vector<NodeIndex> nodes;
    std::uint32_t count = 0;  // So many of them stay up.
  };

  std::vector<NodeIndex> nodes;
  std::vector<Spares> spares;
  std::vector<std::string> states;  // In capitals.
  std::string unknown;              // The first thing that it names and the cluster lacks.
};
Result<Exclusions> read_exclusions(const ClusterConfig& config, const SuspendExclusions& typed);

}  // namespace sluice::config
