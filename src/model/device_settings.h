// What the site says of processors, GPUs, energy, profiles, X11 and PAM sessions. Nodes get all of it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/ids.h"
#include "model/host_devices.h"

namespace sluice {

struct ClusterConfig;
struct NodeConfig;

enum class EnergySource : std::uint8_t { None, Gpu, Rapl };

// From acct_gather.conf.
struct InfluxSettings {
  std::string host;
  std::string database;
  std::string retention_policy;
  std::string user;
  std::string password;
  std::string default_profile;
  std::vector<std::string> extra_tags;
  bool grouped_fields = false;
  Seconds send_interval = 0;
  Seconds timeout = 0;
};

struct DeviceSettings {
  CpuView cpu_view;
  bool tracks_gpu_use = false;
  bool forbids_gpu_use = false;  // DisableGPUAcct
  EnergySource energy = EnergySource::None;
  Seconds node_interval = 0;    // AcctGatherNodeFreq
  Seconds energy_interval = 0;  // Of profiles.
  bool profiles = false;
  InfluxSettings influx;
  std::string default_governor;        // In lower case, as the kernel has them.
  std::vector<std::string> governors;  // That jobs may ask for.
  bool script_cpu_frequency = false;   // batch_step_set_cpu_freq
  std::string gpu_frequency;
  bool home_xauthority = false;
  bool use_pam = false;
};

const DeviceSettings& device_settings(const ClusterConfig& config);
CpuView cpu_view_of(const DeviceSettings& settings, const NodeConfig& node);
// Whether a list such as --profile takes has `kind`.
bool has_profile(std::string_view list, std::string_view kind);

}  // namespace sluice
