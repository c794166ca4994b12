#include "core/limit_outlook.h"

#include <cmath>

#include "base/time.h"
#include "base/units.h"
#include "core/policy.h"

namespace sluice::core {
namespace {

using accounting::Measure;
using accounting::Rule;
using accounting::Scope;

std::string name_of(const State& state, AssociationId id) {
  const auto* association = state.directory.association(id);
  if (association == nullptr) return "no account";
  if (association->user.empty()) return "account " + association->account;
  return format("user {} in account {}", association->user, association->account);
}

std::string unit_of(const Rule& rule) {
  if (rule.measure == Measure::Jobs) return "running jobs";
  if (rule.measure == Measure::FairShare) return "fair share";
  if (rule.measure == Measure::JobWall || rule.measure == Measure::Wall) return "run time";
  const auto thing = rule.tres.type == TresType::Cpu      ? "CPUs"
                     : rule.tres.type == TresType::Memory ? "memory"
                     : rule.tres.type == TresType::Node   ? "nodes"
                                                          : to_string(rule.tres);
  if (rule.measure == Measure::NodeTres) return thing + " on a node";
  if (rule.measure == Measure::RunMinutes) return format("{} times the minutes left to run", thing);
  const bool is_timed = rule.measure == Measure::JobMinutes || rule.measure == Measure::Minutes;
  return is_timed ? format("{} times minutes", thing) : thing;
}

std::string amount_text(const Rule& rule, double amount) {
  if (rule.measure == Measure::FairShare) return format("{:.3f}", std::abs(amount));
  if (rule.measure == Measure::JobWall || rule.measure == Measure::Wall)
    return format_duration_padded(std::llround(amount * 60));
  const bool is_timed = rule.measure == Measure::JobMinutes || rule.changes_with_time();
  if (is_size(rule.tres.type) && !is_timed && amount >= 1) return format_memory(std::llround(amount));
  return format("{:.0f}", amount);
}

}  // namespace

std::string limit_reason(const State& state, JobKey leader) {
  const auto claims = state.policy->waitlist.obstacles(leader);
  return claims.empty() ? "" : accounting::reason_name(*claims.front().rule);
}

std::vector<LimitOutlook> limit_outlooks(const State& state, const Sight& sight, const JobRecord& leader) {
  std::vector<LimitOutlook> outlooks;
  for (const auto& [rule, need, least] : state.policy->waitlist.obstacles(leader.key)) {
    const auto* qos = state.directory.qos(rule->qos);
    auto& outlook = outlooks.emplace_back(
        LimitOutlook{.key = accounting::key_name(*rule),
                     .holder = qos != nullptr ? "QOS " + qos->name : name_of(state, rule->tally->id.id),
                     .unit = unit_of(*rule),
                     .limit = amount_text(*rule, rule->cap),
                     .is_minimum = rule->measure == Measure::LeastTres || rule->measure == Measure::FairShare,
                     .can_pass = !accounting::is_out_of_reach(*rule, need)});
    const double level = state.policy->level_of(*rule);
    if (rule->measure == Measure::FairShare) {
      if (!sight.hidden().usage) outlook.needed = amount_text(*rule, level);
      continue;
    }
    // A budget that only must not be used up is asked for nothing in particular.
    if (need >= 1 || rule->is_per_job()) outlook.needed = amount_text(*rule, need);
    if (rule->is_per_job() || sight.hidden().usage || sight.hidden().jobs) continue;
    outlook.used = amount_text(*rule, level);
    outlook.scope = rule->scope == Scope::UserInQos ? format("the jobs of user {} in it", leader.owner.user)
                    : rule->scope == Scope::AccountInQos
                        ? format("the jobs of {} in it", name_of(state, rule->tally->id.id))
                        : "its jobs";
  }
  return outlooks;
}

}  // namespace sluice::core
