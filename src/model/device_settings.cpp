#include "model/device_settings.h"

#include <algorithm>

#include "base/text.h"
#include "model/cluster.h"

namespace sluice {

const DeviceSettings& device_settings(const ClusterConfig& config) {
  static const DeviceSettings defaults;
  return config.devices ? *config.devices : defaults;
}

CpuView cpu_view_of(const DeviceSettings& settings, const NodeConfig& node) {
  return with_parameters(settings.cpu_view, node.parameters);
}

bool has_profile(std::string_view list, std::string_view kind) {
  return std::ranges::any_of(split(list), [&](auto word) { return iequals(word, kind) || iequals(word, "all"); });
}

}  // namespace sluice
