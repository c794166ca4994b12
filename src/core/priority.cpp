#include "core/priority.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/identity.h"
#include "core/partitions.h"
#include "core/policy.h"
#include "model/job_marks.h"

namespace sluice::core {
namespace {

// priority/basic counts down from here, as Slurm's does.
constexpr std::int64_t kTopBasicPriority = 4'294'901'760;

std::uint32_t outright_priority(const JobRecord& job) {
  return has_mark(job, Mark::Expedited) ? kUnlimited - 2 : job.spec->priority.value_or(0);
}
bool is_set_outright(const JobRecord& job) { return outright_priority(job) != 0; }

// What needs no weights. Any user may ask for priority 1, so that must not lift a job above those at the floor.
std::int64_t plain_points(const State& state, const JobRecord& job) {
  if (is_set_outright(job)) return outright_priority(job) > 1 ? std::int64_t{outright_priority(job)} : -job.spec->nice;
  const auto place = static_cast<std::int64_t>(job.sequence / kSequenceGap);
  return (state.config->scheduling.basic_priority ? kTopBasicPriority - place : job.site_factor) - job.spec->nice;
}

Seconds age_of(const State& state, const JobRecord& job) {
  const auto from = accrue_time(job);
  return from == 0 ? 0 : std::max<Seconds>((job.start_time != 0 ? job.start_time : state.now) - from, 0);
}

std::uint32_t as_shown(const JobRecord& job, double points) {
  if (job.hold != Hold::None) return 0;
  if (is_set_outright(job)) return outright_priority(job);
  return static_cast<std::uint32_t>(std::clamp<double>(points, 1, kUnlimited - 2));
}

bool weighs_accounts(const PrioritySettings& settings) {
  return settings.fair_share_weight != 0 || settings.qos_weight != 0 || settings.association_weight != 0;
}

// The terms that stay the same while the job waits.
PriorityFactors steady_terms(const State& state, const accounting::JobTerms& terms, const scheduler::Choice& choice) {
  const auto& settings = state.config->priority;
  const auto term = [](double value, double top, bool raw, double weight) {
    const double whole = raw ? 1 : top;
    return weight == 0 || whole == 0 ? PriorityTerm() : PriorityTerm{value / whole, value * weight / whole};
  };
  auto factors = state.multifactor->weighs_requests() ? state.multifactor->request_terms(choice) : PriorityFactors();
  factors.qos = term(terms.qos_priority, state.policy->top_qos_priority, settings.raw_qos_factor, settings.qos_weight);
  factors.association = term(terms.association_priority, state.policy->top_association_priority,
                             settings.raw_association_factor, settings.association_weight);
  return factors;
}

// When the job's age factor stops growing; kForever if it does not grow.
Instant end_of_ageing(const State& state, const JobRecord& job) {
  const auto& settings = state.config->priority;
  if (settings.points_per_second() == 0 || is_set_outright(job) || accrue_time(job) == 0) return kForever;
  const auto end = std::min(accrue_time(job) + settings.max_age, kForever);
  return end > state.now ? end : kForever;
}

// MinPrioThreshold and bf_min_prio_reserve, in the first of the job's partitions.
std::uint32_t least_to_reserve(const State& state, const JobRecord& job) {
  if (!state.config->accounting.enforce_limits) return state.config->priority.least_to_reserve;
  const auto* partition = find_partition(*state.config, split_once(job.spec->partitions, ',').before);
  return partition != nullptr ? terms_of(state, job, *partition)->least_to_reserve : 0;
}

// bf_min_age_reserve
Instant old_enough_to_reserve(const State& state, const JobRecord& job) {
  const auto least = state.config->priority.least_age_to_reserve;
  return least == 0 ? 0 : std::max(job.eligible_time, job.submit_time) + least;
}

template <class Visit>
void for_each_ranking(const State& state, const JobRecord& job, Visit visit) {
  for (const auto name : split(job.allocation.partition.empty() ? job.spec->partitions : job.allocation.partition)) {
    const auto* partition = find_partition(*state.config, name);
    if (partition == nullptr) continue;
    PriorityFactors factors;
    if (!is_set_outright(job)) {
      const auto terms = terms_of(state, job, *partition);
      factors = steady_terms(
          state, *terms,
          state.multifactor->weighs_requests() ? fit_job(state, *partition, job).choice : scheduler::Choice());
      if (state.config->priority.fair_share_weight != 0) {
        factors.fair_share = {state.policy->fair_share.of(terms->association).factor,
                              share_points(state, terms->association)};
      }
      factors.age = state.multifactor->age_term(age_of(state, job));
      factors.site = job.site_factor;
    }
    factors.partition = name;
    visit(factors, static_cast<double>(plain_points(state, job)) + scheduler::weighted_sum(factors));
  }
}

}  // namespace

double exact_priority(const State& state, const JobRecord& job) {
  const auto plain = static_cast<double>(plain_points(state, job));
  if (is_set_outright(job)) return plain;
  if (!state.multifactor->weighs_requests() && !weighs_accounts(state.config->priority))
    return plain + state.multifactor->age_term(age_of(state, job)).points;
  std::optional<double> best;
  for_each_ranking(state, job,
                   [&](const PriorityFactors&, double points) { best = std::max(best.value_or(points), points); });
  return best.value_or(plain);
}

std::uint32_t priority_of(const State& state, const JobRecord& job) {
  return as_shown(job, exact_priority(state, job));
}

bool has_live_priority(const State& state, const JobRecord& job) {
  return job.state == JobState::Pending || (is_active(job.state) && state.config->priority.calculate_running);
}

std::vector<PriorityFactors> factors_of(const State& state, const JobRecord& job) {
  std::vector<PriorityFactors> all;
  for_each_ranking(state, job, [&](PriorityFactors& factors, double points) {
    factors.priority = as_shown(job, points);
    all.push_back(std::move(factors));
  });
  return all;
}

Instant next_priority_review(const State& state, const JobRecord& job) {
  const auto next_look = least_to_reserve(state, job) != 0
                             ? state.now + std::max<Seconds>(state.config->usage.update_period, 1)
                             : kForever;
  const auto old_enough = old_enough_to_reserve(state, job);
  return std::min({end_of_ageing(state, job), next_look, old_enough > state.now ? old_enough : kForever});
}

scheduler::Candidate candidate_of(const State& state, const JobRecord& leader,
                                  std::vector<scheduler::Component> components) {
  scheduler::Candidate candidate{.components = std::move(components),
                                 .user = leader.owner.uid,
                                 .priority = plain_points(state, leader),
                                 .sequence = leader.sequence};
  const auto& settings = state.config->priority;
  const auto* qos = state.directory.qos(leader.qos);
  const auto threshold = least_to_reserve(state, leader);
  candidate.gets_promises = (qos == nullptr || !qos->has(QosFlag::NoReserve)) &&
                            (threshold == 0 || priority_of(state, leader) >= threshold) &&
                            state.now >= old_enough_to_reserve(state, leader);
  if (is_set_outright(leader)) return candidate;
  const bool ages = end_of_ageing(state, leader) != kForever;
  if (ages) candidate.ageing_since = accrue_time(leader);
  for (auto& choice : candidate.components.front().choices) {
    if (state.multifactor->weighs_requests() || weighs_accounts(settings)) {
      const auto& terms = *terms_of(state, leader, *choice.partition);
      choice.points = scheduler::weighted_sum(steady_terms(state, terms, choice));
      choice.association = settings.fair_share_weight != 0 ? terms.association : 0;
      choice.share_points = share_points(state, terms.association);
    }
    // Jobs that are shown as equal go in their order of arrival.
    if (!ages) choice.points = std::floor(choice.points + state.multifactor->age_term(age_of(state, leader)).points);
  }
  return candidate;
}

}  // namespace sluice::core
