// How jobs give way to those of partitions with a higher tier, or of a QOS that preempts theirs.
#pragma once

#include <cstdint>
#include <string>

#include "base/ids.h"

namespace sluice {

enum class PreemptAction : std::uint8_t { Off, Cancel, Requeue, Suspend };

struct PreemptMode {
  PreemptAction action = PreemptAction::Off;
  bool gang = false;    // Only the cluster's counts.
  bool within = false;  // Likewise.
};

struct PreemptionSettings {
  bool by_tier = false;  // preempt/partition_prio
  bool by_qos = false;   // preempt/qos
  PreemptMode mode;
  Seconds exempt_time = 0;
  Seconds time_slice = 30;
  std::uint32_t exempt_priority = 0;  // Jobs with at least this are never preempted; 0: no such limit.
  bool youngest_first = false;
  bool send_user_signal = false;

  bool enabled() const { return by_tier || by_qos; }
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

// How a job that has started gives way.
struct PreemptTerms {
  PreemptAction action = PreemptAction::Off;
  Instant from = 0;  // 0 if never.
  Seconds grace_time = 0;
};

struct Qos;
// `qos` is the job's, if it has one.
PreemptTerms preempt_terms(const ClusterConfig& config, const JobRecord& job, const Qos* qos);
// What is done to the partition's jobs under preempt/partition_prio.
PreemptAction preempt_action(const ClusterConfig& config, const PartitionConfig& partition);
// "GANG,SUSPEND"
std::string preempt_mode_name(PreemptMode mode);

}  // namespace sluice
