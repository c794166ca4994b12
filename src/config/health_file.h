// health.conf, helpers.conf and the keys of slurm.conf that go with them.
#pragma once

#include <span>
#include <string_view>

#include "config/key.h"
#include "model/health.h"

namespace sluice::config {

struct ShippedCheck {
  std::string_view name;
  std::string_view script;  // Its line "# health.conf: KEY=VALUE..." gives the check's defaults.
};
std::span<const ShippedCheck> shipped_checks();

// `config` must have all that slurm.conf gives.
void read_health_file(std::string_view folder, ClusterConfig& config, Reader& reader, Report& report);
void read_helpers_file(std::string_view folder, ClusterConfig& config, Reader& reader, Report& report);

void store_check_program(ClusterConfig& config, const Value& value);
void store_check_interval(ClusterConfig& config, const Value& value);
void store_check_states(ClusterConfig& config, const Value& value);
void store_check_timeout(ClusterConfig& config, const Value& value);
void store_feature_plugins(ClusterConfig& config, const Value& value);
void store_reboot_program(ClusterConfig& config, const Value& value);

// In check_keys.cpp.
struct CheckLine : Check {
  std::string max_failing_text;
  std::string script_path;
};
Keys<CheckLine> check_keys();
Keys<CureRule> cure_keys();
CheckedStates read_states(const Value& value);

}  // namespace sluice::config
