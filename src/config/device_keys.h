// How the keys of DeviceSettings, in slurm.conf and acct_gather.conf, reach the model.
#pragma once

#include <string_view>

#include "config/key.h"
#include "model/cluster.h"

namespace sluice::config {

// In the order of EnergySource.
constexpr Syntax kEnergyTypes = choice(
    "acct_gather_energy/none acct_gather_energy/gpu acct_gather_energy/rapl unenforced: acct_gather_energy/ibmaem "
    "acct_gather_energy/ipmi acct_gather_energy/pm_counters acct_gather_energy/xcc");
constexpr Syntax kProfileTypes =
    choice("acct_gather_profile/none acct_gather_profile/influxdb unenforced: acct_gather_profile/hdf5");
constexpr Syntax kDefaultGovernors = choice("Unknown Conservative OnDemand Performance PowerSave SchedUtil");
constexpr Syntax kGovernors = flags("Conservative OnDemand Performance PowerSave SchedUtil UserSpace");
constexpr Syntax kNodeParameters =
    flags("allow_ecores l3cache_as_socket numa_node_as_socket unenforced: config_overrides shutdown_on_reboot");

void store_cpu_view(ClusterConfig& config, const Value& value);
void store_default_governor(ClusterConfig& config, const Value& value);
void store_energy_interval(ClusterConfig& config, const Value& value);
void store_energy_source(ClusterConfig& config, const Value& value);
void store_gpu_accounting(ClusterConfig& config, const Value& value);
void store_governors(ClusterConfig& config, const Value& value);
void store_gpu_frequency(ClusterConfig& config, const Value& value);
void store_node_interval(ClusterConfig& config, const Value& value);
void store_profile_type(ClusterConfig& config, const Value& value);
void store_script_frequency(ClusterConfig& config, const Value& value);
void store_use_of_pam(ClusterConfig& config, const Value& value);
void store_x11_parameters(ClusterConfig& config, const Value& value);
// Tracking GPUs also tracks their use.
void track_gpu_use(ClusterConfig& config);

// Reads acct_gather.conf, if `folder` has it, and judges the settings as a whole.
void read_gather_file(std::string_view folder, ClusterConfig& config, Reader& reader, Report& report);

}  // namespace sluice::config
