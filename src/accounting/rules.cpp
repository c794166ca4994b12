#include "accounting/rules.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>

#include "model/job_tres.h"

namespace sluice::accounting {
namespace {

constexpr double kMinute = 60;
// What a job needs of a budget that only must not be used up.
constexpr double kAnyAtAll = 1e-6;

// Takes the holders in their order of precedence. The first to set a limit hides it in those that follow.
class RuleList {
 public:
  RuleList(const ClusterConfig& config, Books& books) : config_(config), books_(books) {}

  // `whole` is what the flag Relative takes percentages of.
  void add_qos(const Qos& qos, const Applicant& applicant, AssociationId account, const TresList& whole) {
    qos_ = qos.id;
    limits_accrual_ = qos.id == applicant.qos;
    percent_of_ = qos.has(QosFlag::Relative) ? &whole : nullptr;
    add_job_limits(Scope::Qos, {Holder::Qos, 0, qos.id}, qos.limits.job);
    add_quota(Scope::Qos, {Holder::Qos, 0, qos.id}, qos.limits.group);
    add_quota(Scope::AccountInQos, {Holder::AccountInQos, account, qos.id}, qos.per_account);
    add_quota(Scope::UserInQos, {Holder::UserInQos, applicant.user, qos.id}, qos.limits.per_user);
    if (qos.has(QosFlag::EnforceUsageThreshold) && qos.usage_threshold && applicant.association != 0)
      add(Scope::Qos, {Holder::Association, applicant.association}, Measure::FairShare, -*qos.usage_threshold);
  }

  void add_associations(const Directory& directory, const Association& own, const Limits& inherited, double factor) {
    qos_ = 0;
    limits_accrual_ = true;
    percent_of_ = nullptr;
    factor_ = factor;
    add_job_limits(Scope::OwnAssociation, {Holder::Association, own.id}, inherited.job);
    for (const auto* above = &own; above != nullptr; above = directory.parent(*above)) {
      add_quota(Scope::Association, {Holder::Association, above->id}, above->limits.group);
    }
    add_quota(Scope::OwnAssociation, {Holder::Association, own.id}, inherited.per_user);
  }

  std::vector<Rule> rules;

 private:
  void add(Scope scope, TallyId tally, Measure measure, double cap, const Tres& tres = {}) {
    Rule rule{.scope = scope, .measure = measure, .tres = tres, .cap = cap, .qos = qos_};
    // A QOS's limits stand for the like ones of associations, but those of associations all hold.
    const auto kind = scope == Scope::Association || rule.is_per_job() ? Scope::Qos
                      : scope == Scope::OwnAssociation                 ? Scope::UserInQos
                                                                       : scope;
    const auto key = std::tuple(kind, measure, tres);
    if (qos_ != 0 ? !taken_.insert(key).second : taken_.contains(key)) return;
    rule.slot = measure == Measure::Wall ? kWallSlot : books_.meter.slot_of(tres);
    rule.tally = &books_.meter.tally(tally);
    rule.safe = config_.accounting.enforce_safely;
    if (rule.counts_nodes()) books_.count_nodes();
    rules.push_back(std::move(rule));
  }

  void add_count(Scope scope, TallyId tally, Measure measure, std::optional<std::uint32_t> cap) {
    if (cap) add(scope, tally, measure, *cap);
  }

  void add_list(Scope scope, TallyId tally, Measure measure, const TresList& caps) {
    const bool is_amount = measure == Measure::JobTres || measure == Measure::Tres || measure == Measure::LeastTres;
    for (const auto& [tres, count] : caps) {
      auto cap = static_cast<double>(count);
      if (is_amount) cap *= percent_of_ != nullptr ? static_cast<double>(amount_in(*percent_of_, tres)) / 100 : factor_;
      add(scope, tally, measure, std::floor(cap + kAnyAtAll), tres);
    }
  }

  void add_job_limits(Scope scope, TallyId tally, const JobLimits& limits) {
    add_list(scope, tally, Measure::JobTres, limits.tres);
    add_list(scope, tally, Measure::NodeTres, limits.tres_per_node);
    add_list(scope, tally, Measure::JobMinutes, limits.tres_minutes);
    add_list(scope, tally, Measure::LeastTres, limits.min_tres);
    add_count(scope, tally, Measure::JobWall, limits.wall_minutes);
  }

  void add_quota(Scope scope, TallyId tally, const Quota& quota) {
    add_count(scope, tally, Measure::Submitted, quota.submitted_jobs);
    if (limits_accrual_) add_count(scope, tally, Measure::Accruing, quota.accruing_jobs);
    add_count(scope, tally, Measure::Jobs, quota.running_jobs);
    add_count(scope, tally, Measure::Wall, quota.wall_minutes);
    add_list(scope, tally, Measure::Minutes, quota.tres_minutes);
    add_list(scope, tally, Measure::Tres, quota.tres);
    add_list(scope, tally, Measure::RunMinutes, quota.tres_run_minutes);
  }

  const ClusterConfig& config_;
  Books& books_;
  std::set<std::tuple<Scope, Measure, Tres>> taken_;
  QosId qos_ = 0;
  bool limits_accrual_ = true;  // A partition's QOS does not.
  const TresList* percent_of_ = nullptr;
  double factor_ = 1;
};

const Qos* qos_of(const Directory& directory, const PartitionConfig& partition) {
  return partition.qos.empty() ? nullptr : directory.find_qos(partition.qos);
}

}  // namespace

Allowance allowance_of(const ClusterConfig& config, const Directory& directory, const Qos* qos,
                       const PartitionConfig& partition) {
  Allowance allowance;
  if (const auto* of_partition = qos_of(directory, partition)) {
    // A partition cannot excuse its jobs from its own limits.
    const auto bit = [](QosFlag flag) { return 1U << static_cast<unsigned>(flag); };
    allowance.flags = of_partition->flags & (bit(QosFlag::DenyOnLimit) | bit(QosFlag::RequiresReservation));
  }
  if (qos == nullptr) return allowance;
  allowance.flags |= qos->flags;
  const auto& preemption = config.preemption;
  if (preemption.by_qos && (!qos->preempts.empty() || qos->preempts_within || preemption.mode.within))
    allowance.preempts_as = qos->id;
  return allowance;
}

JobTerms terms_of(const ClusterConfig& config, const TresList& cluster, const Directory& directory, Books& books,
                  const Applicant& applicant) {
  const auto* association = directory.association(applicant.association);
  const auto* own = directory.qos(applicant.qos);
  JobTerms terms{.association = applicant.association,
                 .allowance = allowance_of(config, directory, own, *applicant.partition),
                 .least_to_reserve = config.priority.least_to_reserve};
  if (own != nullptr) {
    terms.usage_factor = own->usage_factor;
    terms.limiting_factor = own->has(QosFlag::UsageFactorSafe) || own->usage_factor == 0 ? own->usage_factor : 1;
    terms.qos_priority = own->priority;
  }
  if (association != nullptr) terms.association_priority = directory.effective_priority(*association);
  terms.is_valid = association != nullptr && !association->deleted && own != nullptr && !own->deleted &&
                   directory.may_use(*association, own->id);
  for (const auto* above = association; above != nullptr; above = directory.parent(*above))
    terms.lineage.push_back(above->id);
  if (!config.accounting.enforce_limits) return terms;

  terms.preempts = terms.allowance.preempts_as != 0 || std::ranges::any_of(config.partitions, [&](const auto& other) {
                     return other.priority_tier < applicant.partition->priority_tier &&
                            preempt_action(config, other) != PreemptAction::Off;
                   });
  const auto* of_partition = qos_of(directory, *applicant.partition);
  const bool own_first = own != nullptr && own->has(QosFlag::OverPartQos);
  RuleList list(config, books);
  std::optional<std::uint32_t> threshold;
  for (const auto* qos : {own_first ? own : of_partition, own_first ? of_partition : own}) {
    if (qos == nullptr) continue;
    list.add_qos(*qos, applicant, account_of(directory, applicant.association),
                 qos == of_partition ? applicant.partition->tres : cluster);
    if (!threshold) threshold = qos->limits.min_priority_threshold;
  }
  if (association != nullptr) {
    const auto inherited = directory.effective_limits(*association);
    list.add_associations(directory, *association, inherited, own != nullptr ? own->limit_factor.value_or(1) : 1);
    if (!threshold) threshold = inherited.min_priority_threshold;
  }
  terms.least_to_reserve = threshold.value_or(terms.least_to_reserve);
  terms.rules = std::move(list.rules);
  std::ranges::stable_partition(terms.rules, &Rule::is_per_job);
  for (const auto& rule : terms.rules) {
    if (rule.measure == Measure::JobWall) terms.allowance.max_wall = std::llround(rule.cap * kMinute);
    terms.limits_accrual |= rule.measure == Measure::Accruing;
  }
  return terms;
}

double need_of(const Rule& rule, const JobTerms& terms, const Ask& ask) {
  const auto amount = [&](const TresList& list) { return static_cast<double>(amount_in(list, rule.tres)); };
  const double minutes = static_cast<double>(ask.time_limit) / kMinute;
  const auto of_budget = [&](double rate) {
    const double need = rate * minutes * terms.limiting_factor;
    return rule.safe ? need : std::min(need, kAnyAtAll);
  };
  switch (rule.measure) {
    case Measure::JobWall: return minutes;
    case Measure::JobTres:
    case Measure::LeastTres:
    case Measure::Tres: return amount(ask.tres);
    case Measure::NodeTres: return amount(ask.on_one_node);
    case Measure::JobMinutes: return amount(ask.tres) * minutes * terms.limiting_factor;
    case Measure::RunMinutes:
      return amount(ask.tres) * std::min(minutes, kLongestBooking / kMinute) * terms.usage_factor;
    case Measure::Minutes: return of_budget(amount(ask.tres));
    case Measure::Wall: return of_budget(1);
    case Measure::FairShare: return kAnyAtAll * kAnyAtAll;
    default: return 1;
  }
}

bool is_out_of_reach(const Rule& rule, double need) {
  if (rule.measure == Measure::LeastTres) return need < rule.cap;
  return rule.measure != Measure::FairShare && need > rule.cap;
}

double level_of(const Rule& rule, const Books& books, const FairShare& fair_share) {
  const auto& tally = *rule.tally;
  switch (rule.measure) {
    case Measure::Jobs: return static_cast<double>(tally.running);
    case Measure::Submitted: return static_cast<double>(tally.submitted);
    case Measure::Accruing: return static_cast<double>(tally.accruing);
    case Measure::Tres:
      return rule.counts_nodes() ? static_cast<double>(tally.nodes.size()) : tally.flow(rule.slot).held;
    case Measure::RunMinutes: return books.booked(tally, rule.slot) / kMinute;
    case Measure::Minutes:
    case Measure::Wall:
      return (books.meter.used(tally, rule.slot) + (rule.safe ? books.booked(tally, rule.slot) : 0)) / kMinute;
    case Measure::FairShare: return -fair_share.of(tally.id.id).factor - kAnyAtAll;
    default: return 0;
  }
}

}  // namespace sluice::accounting
