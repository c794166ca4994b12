// How jobs give way to those of partitions with a higher tier.
#pragma once

#include <cstdint>
#include <string>

#include "base/ids.h"

namespace sluice {

enum class PreemptAction : std::uint8_t { Off, Cancel, Requeue, Suspend };

struct PreemptMode {
  PreemptAction action = PreemptAction::Off;
  bool gang = false;  // Only the cluster's counts.
};

struct PreemptionSettings {
  bool by_tier = false;  // preempt/partition_prio
  PreemptMode mode;
  Seconds exempt_time = 0;
  Seconds time_slice = 30;
  std::uint32_t exempt_priority = 0;  // Jobs with at least this are never preempted; 0: no such limit.
  bool youngest_first = false;
  bool send_user_signal = false;
};

// Of an attempt that has been chosen to be cancelled or requeued.
struct Preempted {
  Instant time = 0;
  Instant grace_end = 0;
  bool requeue = false;
};

struct ClusterConfig;
struct JobRecord;
struct PartitionConfig;

// What is done to the partition's jobs.
PreemptAction preempt_action(const ClusterConfig& config, const PartitionConfig& partition);
// From when a job that has started may be preempted; 0 if never.
Instant preemptible_time(const ClusterConfig& config, const JobRecord& job);
// "GANG,SUSPEND"
std::string preempt_mode_name(PreemptMode mode);

}  // namespace sluice
