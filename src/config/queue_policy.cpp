#include "config/queue_policy.h"

#include <array>
#include <cmath>
#include <utility>

#include "base/decimal.h"

namespace sluice::config {
namespace {

constexpr std::array<std::pair<std::string_view, PreemptAction>, 4> kActions{{
    {"OFF", PreemptAction::Off},
    {"CANCEL", PreemptAction::Cancel},
    {"REQUEUE", PreemptAction::Requeue},
    {"SUSPEND", PreemptAction::Suspend},
}};

constexpr std::string_view kSuspendNeedsGang = "PreemptMode=SUSPEND needs GANG in the cluster's PreemptMode";

// Of several actions the last in kActions holds, which loses the least work.
PreemptMode mode_of(const Value& value) {
  PreemptMode mode{.gang = value.has("GANG"), .within = value.has("WITHIN")};
  for (const auto& [name, action] : kActions) {
    if (value.has(name)) mode.action = action;
  }
  return mode;
}

// "0.25G" is a weight for each gigabyte of a size, or for each 1024^3 of a count.
std::optional<double> parse_weight(TresType type, std::string_view text, bool with_unit) {
  const auto digits = text.substr(0, text.find_last_of("0123456789.") + 1);
  const auto number = parse_decimal(digits);
  if (!number || std::abs(*number) > kUnlimited) return std::nullopt;
  double weight = *number;
  const auto unit = to_upper(text.substr(digits.size()));
  if (unit.empty()) return weight;
  const auto power = std::string_view("KMGTP").find(unit.front());
  if (!with_unit || unit.size() > 1 || power == std::string_view::npos) return std::nullopt;
  if (is_size(type)) weight *= 1 << 20;
  return weight / static_cast<double>(std::uint64_t{1} << (10 * (power + 1)));
}

Result<std::vector<TresWeight>> parse_tres_weights(std::string_view text, bool for_billing = false) {
  using enum TresType;
  std::vector<TresWeight> weights;
  for (const auto item : split(text)) {
    const auto [name, number] = split_once(item, '=');
    const auto tres = parse_tres(name);
    if (!tres || !(for_billing || std::ranges::count(std::array{Cpu, Memory, Node, Gres, License}, tres->type) != 0)) {
      return fail(format("'{}' is none of CPU, Mem, Node, GRES/name and License/name", excerpt(name)));
    }
    const auto weight = parse_weight(tres->type, trim(number.value_or("")), for_billing);
    if (!weight) return fail(format("{} needs a weight of at most {}", excerpt(name), kUnlimited));
    std::erase_if(weights, [&](const TresWeight& earlier) { return earlier.tres == *tres; });
    // A partition whose billing weights are all 0 is free, which one without any is not.
    if (*weight != 0 || for_billing) weights.push_back({*tres, *weight});
  }
  return weights;
}

void check_cluster_mode(const PreemptionSettings& settings, const Entry& entry, Report& report) {
  const auto value = parse_value(kPreemptModes, entry.value).value_or(Value{});
  const auto action = settings.mode.action;
  if (std::ranges::count_if(kActions, [&](const auto& row) { return value.has(row.first); }) > 1) {
    report.error(entry.place, "PreemptMode names more than one of OFF, CANCEL, REQUEUE and SUSPEND");
  } else if (action == PreemptAction::Suspend && !settings.mode.gang) {
    report.error(entry.place, std::string(kSuspendNeedsGang));
  } else if (action != PreemptAction::Off && !settings.enabled()) {
    report.warning(entry.place, "PreemptMode preempts no job without a PreemptType");
  }
}

}  // namespace

void store_priority_flags(ClusterConfig& config, const Value& value) {
  auto& priority = config.priority;
  priority.accrue_always = value.has("ACCRUE_ALWAYS");
  priority.calculate_running = value.has("CALCULATE_RUNNING");
  priority.size_relative_to_time = value.has("SMALL_RELATIVE_TO_TIME");
  priority.raw_partition_factor = value.has("NO_NORMAL_PART") || value.has("NO_NORMAL_ALL");
  priority.raw_tres_factors = value.has("NO_NORMAL_TRES") || value.has("NO_NORMAL_ALL");
  priority.raw_qos_factor = value.has("NO_NORMAL_QOS") || value.has("NO_NORMAL_ALL");
  priority.raw_association_factor = value.has("NO_NORMAL_ASSOC") || value.has("NO_NORMAL_ALL");
  auto& usage = config.usage;
  if (value.has("MAX_TRES")) usage.billing = BillingRule::Dearest;
  if (value.has("MAX_TRES_GRES")) usage.billing = BillingRule::DearestPlusGres;
  if (value.has("NO_FAIR_TREE")) usage.method = FairShareMethod::Classic;
  if (value.has("DEPTH_OBLIVIOUS")) usage.method = FairShareMethod::DepthOblivious;
}

void store_partition_qos(PartitionConfig& partition, const Value& value) {
  partition.qos = iequals(value.text, "N/A") ? "" : to_lower(value.text);
}

void store_billing_weights(PartitionConfig& partition, const Value& value) {
  partition.billing_text = value.text;
  partition.billing_weights = parse_tres_weights(value.text, true).value_or(std::vector<TresWeight>());
}

Result<> check_billing_weights(const PartitionConfig& partition) {
  const auto weights = parse_tres_weights(partition.billing_text, true);
  return weights ? Result<>() : fail("TRESBillingWeights: " + weights.error().detail);
}

void store_tres_weights(ClusterConfig& config, const Value& value) {
  config.priority.tres_weights = parse_tres_weights(value.text).value_or(std::vector<TresWeight>());
}

// A protected job is passed only by one that does not delay it, so shortest-first says little unless few are.
void store_backfill_parameters(ClusterConfig& config, const Value& value) {
  auto& scheduling = config.scheduling;
  scheduling.shortest_first = value.has("bf_shortest_first");
  if (scheduling.shortest_first) scheduling.backfill_depth = 1;
  if (const Flag* flag = value.find("bf_min_prio_reserve")) config.priority.least_to_reserve = flag->number;
  if (const Flag* flag = value.find("bf_min_age_reserve")) config.priority.least_age_to_reserve = flag->number;
  if (const Flag* flag = value.find("bf_max_job_test")) scheduling.backfill_depth = std::max(flag->number, 1U);
}

void store_preempt_type(ClusterConfig& config, const Value& value) {
  config.preemption.by_tier = value.has("preempt/partition_prio");
  config.preemption.by_qos = value.has("preempt/qos");
}

void store_preempt_mode(ClusterConfig& config, const Value& value) { config.preemption.mode = mode_of(value); }

void store_partition_preempt_mode(PartitionConfig& partition, const Value& value) {
  partition.preempt_mode = value.flags.empty() || value.has("CLUSTER") ? std::nullopt : std::optional(mode_of(value));
}

// -1, which is read as UNLIMITED, turns it off.
void store_preempt_exempt_time(ClusterConfig& config, const Value& value) {
  const auto time = static_cast<Seconds>(value.number);
  config.preemption.exempt_time = time >= kForever ? 0 : time;
}

void store_preempt_parameters(ClusterConfig& config, const Value& value) {
  auto& preemption = config.preemption;
  preemption.youngest_first |= value.has("youngest_first") || value.has("preempt_youngest_first");
  preemption.send_user_signal |= value.has("send_user_signal") || value.has("preempt_send_user_signal");
  if (const Flag* flag = value.find("min_exempt_priority")) preemption.exempt_priority = flag->number;
}

void check_queue_policy(ClusterConfig& config, const std::function<const Entry*(std::string_view)>& find,
                        Report& report) {
  if (const Entry* entry = find("PriorityWeightTRES")) {
    const auto weights = parse_tres_weights(entry->value);
    if (!weights) report.error(entry->place, "PriorityWeightTRES: " + weights.error().detail);
  }
  if (config.scheduling.basic_priority) config.priority = {};
  const auto& preemption = config.preemption;
  if (const Entry* entry = find("PreemptMode")) check_cluster_mode(preemption, *entry, report);
  for (const auto& partition : config.partitions) {
    if (const auto sound = check_preempt_mode(config, partition); !sound) {
      report.error(find("PreemptType")->place, format("partition {}: {}", partition.name, sound.error().detail));
    }
  }
  if (preemption.by_tier && preemption.mode.action == PreemptAction::Off && !preemption.mode.gang) {
    report.error(find("PreemptType")->place, "PreemptType=preempt/partition_prio needs a PreemptMode other than OFF");
  }
}

Result<> check_preempt_mode(const ClusterConfig& config, const PartitionConfig& partition) {
  const bool suspends = partition.preempt_mode && partition.preempt_mode->action == PreemptAction::Suspend;
  if (suspends && config.preemption.by_tier && !config.preemption.mode.gang)
    return fail(std::string(kSuspendNeedsGang));
  return {};
}

}  // namespace sluice::config
