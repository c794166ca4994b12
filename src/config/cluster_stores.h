// How the cluster's keys that are more than one field reach the model.
#pragma once

#include "config/value.h"
#include "model/cluster.h"

namespace sluice::config {

void store_accounting_flags(ClusterConfig& config, const Value& value);
void store_enforcement(ClusterConfig& config, const Value& value);
void store_storage_type(ClusterConfig& config, const Value& value);
void store_tracked_tres(ClusterConfig& config, const Value& value);
void store_wckey_tracking(ClusterConfig& config, const Value& value);
void store_cluster_name(ClusterConfig& config, const Value& value);
void store_communication(ClusterConfig& config, const Value& value);
void store_backup_address(ClusterConfig& config, const Value& value);
void store_backup_name(ClusterConfig& config, const Value& value);
void store_controller_address(ClusterConfig& config, const Value& value);
void store_controller(ClusterConfig& config, const Value& value);
void store_controller_parameters(ClusterConfig& config, const Value& value);
void store_dependency_parameters(ClusterConfig& config, const Value& value);
void store_fast_schedule(ClusterConfig& config, const Value& value);
void store_gather_interval(ClusterConfig& config, const Value& value);
void store_label_rules(ClusterConfig& config, const Value& value);
void store_label_source(ClusterConfig& config, const Value& value);
void store_metrics_parameters(ClusterConfig& config, const Value& value);
void store_private_data(ClusterConfig& config, const Value& value);
void store_launch_parameters(ClusterConfig& config, const Value& value);
void store_reconfiguring(ClusterConfig& config, const Value& value);
void store_licenses(ClusterConfig& config, const Value& value);
void store_node_daemon_parameters(ClusterConfig& config, const Value& value);
void store_propagated_limits(ClusterConfig& config, const Value& value);
void store_unpropagated_limits(ClusterConfig& config, const Value& value);
void store_rest_parameters(ClusterConfig& config, const Value& value);
void store_token_rules(ClusterConfig& config, const Value& value);
void store_scheduler_parameters(ClusterConfig& config, const Value& value);
void store_select_type(ClusterConfig& config, const Value& value);
void store_select_parameters(ClusterConfig& config, const Value& value);
void store_topology_parameters(ClusterConfig& config, const Value& value);
void store_topology_plugin(ClusterConfig& config, const Value& value);

}  // namespace sluice::config
