#include "scheduler/gres_rule.h"

#include <algorithm>
#include <utility>

#include "base/text.h"

namespace sluice::scheduler {

Pooled GresRule::totals() const {
  Pooled totals{};
  for (std::size_t pool = 0; pool < asks.size() && asks[pool].is_pooled(); ++pool) totals[pool] = asks[pool].per_job;
  return totals;
}

bool GresRule::follows_tasks() const {
  return std::ranges::any_of(asks, [](const GresAsk& ask) { return ask.per_task > 0 || ask.tasks_per_unit > 0; });
}

Result<GresRule> gres_rule_of(const ClusterConfig& config, const Resources& resources) {
  auto asks = parse_gres_asks(resources);
  SLUICE_TRY(asks);
  for (const auto& ask : *asks) {
    if (std::ranges::count(config.gres_types, ask.name) == 0) return fail(ErrorCode::InvalidGres);
    if (ask.per_job >= kUnlimited) return fail(ErrorCode::InvalidGres, format("too many of {} in all", ask.name));
  }
  std::erase_if(*asks, [](const GresAsk& ask) { return ask.on_node(1) == 0; });
  const auto others = std::ranges::stable_partition(*asks, &GresAsk::is_pooled);
  if (asks->size() - others.size() > kMaxPools) {
    return fail(ErrorCode::InvalidGres, format("--gpus may name at most {} types", kMaxPools));
  }
  const auto& settings = config.scheduling;
  return GresRule{
      .asks = std::move(*asks),
      .cpus_per_gpu = resources.cpus_per_gpu,
      .least_gpus = static_cast<std::uint32_t>(std::min<std::uint64_t>(least_gpus_on_node(resources), kUnlimited)),
      .tasks_per_bundle = std::max(resources.tasks_per_gpu, 1U),
      .enforce_binding = resources.enforce_gres_binding.value_or(settings.enforce_gres_binding),
      .sharing = {settings.shares_may_span_gpus, settings.least_loaded_gpu,
                  resources.one_task_per_shared_gpu.value_or(settings.one_task_per_shared_gpu)}};
}

}  // namespace sluice::scheduler
