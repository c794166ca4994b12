#include "model/preemption.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "model/cluster.h"
#include "model/job.h"

namespace sluice {

PreemptAction preempt_action(const ClusterConfig& config, const PartitionConfig& partition) {
  const auto& settings = config.preemption;
  return settings.by_tier ? partition.preempt_mode.value_or(settings.mode).action : PreemptAction::Off;
}

Instant preemptible_time(const ClusterConfig& config, const JobRecord& job) {
  const auto& settings = config.preemption;
  const auto* partition = settings.by_tier ? find_partition(config, job.allocation.partition) : nullptr;
  if (partition == nullptr || (settings.exempt_priority != 0 && job.priority >= settings.exempt_priority)) return 0;
  const auto action = preempt_action(config, *partition);
  if (action == PreemptAction::Suspend) return job.het ? 0 : job.start_time;
  return action == PreemptAction::Off ? 0 : std::min(job.start_time + settings.exempt_time, kForever);
}

std::string preempt_mode_name(PreemptMode mode) {
  constexpr std::array<std::string_view, 4> kNames{"OFF", "CANCEL", "REQUEUE", "SUSPEND"};
  const auto index = static_cast<std::size_t>(mode.action);
  if (mode.gang && mode.action == PreemptAction::Off) return "GANG";
  return std::string(mode.gang ? "GANG," : "").append(index < kNames.size() ? kNames[index] : "UNKNOWN");
}

}  // namespace sluice
