#include "model/preemption.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "model/accounts.h"
#include "model/cluster.h"
#include "model/job.h"

namespace sluice {

PreemptAction preempt_action(const ClusterConfig& config, const PartitionConfig& partition) {
  const auto& settings = config.preemption;
  return settings.by_tier ? partition.preempt_mode.value_or(settings.mode).action : PreemptAction::Off;
}

PreemptTerms preempt_terms(const ClusterConfig& config, const JobRecord& job, const Qos* qos) {
  const auto& settings = config.preemption;
  const auto* partition = settings.enabled() ? find_partition(config, job.allocation.partition) : nullptr;
  if (partition == nullptr || (settings.by_qos && qos == nullptr)) return {};
  PreemptTerms terms{preempt_action(config, *partition), 0, partition->grace_time};
  if (settings.by_qos) terms = {qos->preempt_action.value_or(settings.mode.action), 0, qos->grace_time};
  // Without GANG nothing would resume it.
  if (terms.action == PreemptAction::Suspend && (job.het || !settings.mode.gang)) return terms;
  if (terms.action == PreemptAction::Off) return terms;
  if (settings.exempt_priority != 0 && job.priority >= settings.exempt_priority) return terms;
  const auto exempt_time =
      qos != nullptr ? qos->preempt_exempt_time.value_or(settings.exempt_time) : settings.exempt_time;
  terms.from = std::min(job.start_time + (terms.action == PreemptAction::Suspend ? 0 : exempt_time), kForever);
  return terms;
}

std::string preempt_mode_name(PreemptMode mode) {
  constexpr std::array<std::string_view, 4> kNames{"OFF", "CANCEL", "REQUEUE", "SUSPEND"};
  const auto index = static_cast<std::size_t>(mode.action);
  const std::string flags = std::string(mode.gang ? "GANG," : "").append(mode.within ? "WITHIN," : "");
  if (!flags.empty() && mode.action == PreemptAction::Off) return flags.substr(0, flags.size() - 1);
  return flags + std::string(index < kNames.size() ? kNames[index] : "UNKNOWN");
}

}  // namespace sluice
