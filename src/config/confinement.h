// cgroup.conf, job_container.conf, namespace.yaml and oci.conf, and the keys of slurm.conf that go with them.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "config/key.h"
#include "model/confinement.h"

namespace sluice::config {

// A fresh copy, which `config` now holds.
ConfinementConfig& edit_confinement(ClusterConfig& config);

template <auto Field>
void set_task_rule(ClusterConfig& config, const Value& value) {
  set<Field>(edit_confinement(config).tasks, value);
}
void store_task_plugins(ClusterConfig& config, const Value& value);
void store_task_plugin_parameters(ClusterConfig& config, const Value& value);
void store_memory_enforcement(ClusterConfig& config, const Value& value);
void store_gather_parameters(ClusterConfig& config, const Value& value);
void store_process_tracking(ClusterConfig& config, const Value& value);
void store_namespace_type(ClusterConfig& config, const Value& value);

// `config` must have all that slurm.conf gives.
void read_confinement(std::string_view folder, ClusterConfig& config, Reader& reader, Report& report);
void read_namespaces(std::string_view folder, ConfinementConfig& site, Reader& reader, Report& report);
// Unset if there is no oci.conf.
std::optional<OciSettings> read_oci_file(std::string_view folder, Reader& reader, Report& report);

}  // namespace sluice::config
