// The site's settings for powering nodes down and up.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/cluster.h"

namespace sluice {

// What JobView::reason_detail starts with where nodes cannot be powered up.
constexpr std::string_view kPowerDetail = ", cannot power up: ";

struct PowerAction {
  std::string name;
  bool on_node = false;  // Location=slurmd
  std::vector<std::string> command;
};

// As typed. scontrol can replace each.
struct SuspendExclusions {
  std::string nodes;
  std::string partitions;
  std::string states;
};

struct PowerSettings {
  // Each is a path, or the name of an action.
  std::string resume_program;
  std::string suspend_program;
  std::string resume_fail_program;
  std::vector<PowerAction> actions;
  Seconds suspend_time = kForever;
  Seconds suspend_timeout = 30;
  Seconds resume_timeout = 60;
  // Nodes a minute; 0 is any number.
  std::uint32_t suspend_rate = 60;
  std::uint32_t resume_rate = 300;
  SuspendExclusions exclusions;
  bool keep_exclusions = false;  // ReconfigFlags=KeepPowerSaveSettings
  bool idle_on_suspend = false;
  bool registers_addresses = false;  // cloud_reg_addrs
  std::uint32_t max_powered_nodes = kUnlimited;
  Seconds least_interval = 0;                         // power_save_min_interval
  bool always_requeue = false;                        // requeue_on_resume_failure
  std::optional<std::uint32_t> least_memory_percent;  // node_reg_mem_percent
  bool salloc_waits_for_all = false;                  // salloc_wait_nodes
  bool batch_waits_for_all = false;                   // sbatch_wait_nodes
};

inline const PowerSettings& power_of(const ClusterConfig& config) {
  static const PowerSettings defaults;
  return config.power ? *config.power : defaults;
}

inline const PowerAction* find_power_action(const ClusterConfig& config, std::string_view name) {
  const auto& actions = power_of(config).actions;
  const auto found = std::ranges::find(actions, name, &PowerAction::name);
  return found == actions.end() ? nullptr : &*found;
}

}  // namespace sluice
