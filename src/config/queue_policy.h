// The keys for priority and preemption.
#pragma once

#include <functional>

#include "config/key.h"
#include "model/cluster.h"

namespace sluice::config {

constexpr Syntax kPriorityFlags = flags(
    "ACCRUE_ALWAYS CALCULATE_RUNNING NO_NORMAL_ALL NO_NORMAL_PART NO_NORMAL_TRES SMALL_RELATIVE_TO_TIME "
    "MAX_TRES MAX_TRES_GRES DEPTH_OBLIVIOUS FAIR_TREE NO_FAIR_TREE NO_NORMAL_ASSOC NO_NORMAL_QOS "
    "unenforced: INCR_ONLY");
constexpr Syntax kPreemptModes = flags("CANCEL GANG REQUEUE SUSPEND OFF CLUSTER WITHIN unenforced: PRIORITY ON");
constexpr Syntax kPreemptParameters = flags(
    "min_exempt_priority=# send_user_signal youngest_first unneeded: reorder_count strict_order "
    "unenforced: reclaim_licenses suspend_grace_time");

void store_priority_flags(ClusterConfig& config, const Value& value);
void store_tres_weights(ClusterConfig& config, const Value& value);
void store_partition_qos(PartitionConfig& partition, const Value& value);
void store_billing_weights(PartitionConfig& partition, const Value& value);
void store_backfill_parameters(ClusterConfig& config, const Value& value);
void store_preempt_type(ClusterConfig& config, const Value& value);
void store_preempt_mode(ClusterConfig& config, const Value& value);
void store_partition_preempt_mode(PartitionConfig& partition, const Value& value);
void store_preempt_exempt_time(ClusterConfig& config, const Value& value);
// Also takes the flags' old names, from other keys.
void store_preempt_parameters(ClusterConfig& config, const Value& value);

// Once all keys are stored. `find` gives the entry of a cluster's key, if the file has one.
void check_queue_policy(ClusterConfig& config, const std::function<const Entry*(std::string_view)>& find,
                        Report& report);
Result<> check_billing_weights(const PartitionConfig& partition);
Result<> check_preempt_mode(const ClusterConfig& config, const PartitionConfig& partition);

}  // namespace sluice::config
