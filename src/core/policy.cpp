#include "core/policy.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "core/activity.h"
#include "core/review.h"
#include "model/job_tres.h"
#include "model/specialized.h"

namespace sluice::core {
namespace {

// Each is about a millisecond of work.
constexpr int kTermsPerSlice = 256;
constexpr std::size_t kSharesPerSlice = 1024;
constexpr int kRerankedPerSlice = 8192;
constexpr std::size_t kMaxReviewsAhead = 512;

const TermsPtr& refreshed(const State& state, const accounting::Applicant& applicant, Policy::KnownTerms& known) {
  auto& policy = *state.policy;
  if (std::exchange(known.version, state.directory.version()) == state.directory.version()) return known.terms;
  auto terms = accounting::terms_of(*state.config, policy.cluster_tres, state.directory, policy.books, applicant);
  if (known.terms && *known.terms == terms) return known.terms;
  if (known.terms) {
    policy.affected_users.insert(applicant.user);
    policy.next_to_review = JobKey::None;
  }
  return known.terms = std::make_shared<const accounting::JobTerms>(std::move(terms));
}

void compare_terms(State& state) {
  auto& policy = *state.policy;
  auto it = policy.terms.lower_bound(*policy.next_to_compare);
  for (int count = 0; count < kTermsPerSlice && it != policy.terms.end(); ++count, ++it) {
    refreshed(state, it->first, it->second);
  }
  policy.next_to_compare = it != policy.terms.end() ? std::optional(it->first) : std::nullopt;
}

bool is_affected(const Policy& policy, const Job& job) {
  using enum Reason;
  return policy.affects_all || policy.affected_users.contains(job.summary.uid) ||
         policy.affected_names.contains(job.summary.user_hash) ||
         std::ranges::count(std::array{InvalidAccount, InvalidQos, AccountNotAllowed, QosNotAllowed}, job.parked) != 0;
}

void review_affected(State& state) {
  auto& policy = *state.policy;
  auto& jobs = state.jobs.all();
  auto it = jobs.lower_bound(*policy.next_to_review);
  for (int count = 0; count < kRerankedPerSlice && it != jobs.end() && state.to_review.size() < kMaxReviewsAhead;
       ++count, ++it) {
    if (!it->second.summary.finished && is_affected(policy, it->second)) request_review(state, it->second);
  }
  policy.next_to_review = it != jobs.end() ? std::optional(it->first) : std::nullopt;
  if (policy.next_to_review) return;
  policy.affected_users.clear();
  policy.affected_names.clear();
  policy.affects_all = false;
}

void begin_share_update(State& state) {
  auto& policy = *state.policy;
  policy.fair_share.begin_update(state.config->usage);
  policy.shares_updated = state.now;
  policy.shares_due = state.now + std::max<Seconds>(state.config->usage.update_period, 1);
  policy.shares_wanted = false;
  std::erase_if(policy.setbacks, [&](const auto& entry) { return entry.second.until <= state.now; });
}

void publish_shares(State& state) {
  auto& policy = *state.policy;
  auto& next = *policy.next_to_publish;
  const auto known = state.config->priority.fair_share_weight != 0 ? policy.fair_share.size() : 0;
  std::vector<std::pair<AssociationId, double>> points;
  for (; next < known && points.size() < kSharesPerSlice; ++next) points.emplace_back(next, share_points(state, next));
  state.scheduler->set_shares(points);
  if (next < known) return;
  policy.next_to_publish.reset();
  policy.waitlist.begin_sweep();
  policy.waitlist.note_change_of_all();
}

bool needs_shares(const State& state) {
  return state.config->priority.fair_share_weight != 0 || state.config->accounting.enforce_limits;
}

}  // namespace

Policy::Policy(State& state)
    : books(state.site, state.directory, state.now),
      fair_share(state.directory, books.meter),
      waitlist({[this](const accounting::Rule& rule) { return level_of(rule); },
                [this, &state](const accounting::Petition& petition) {
                  if (petition.for_accrual) return 0.0;
                  const double rise = state.config->priority.points_per_second() * static_cast<double>(shares_updated);
                  return share_points(state, petition.terms.front()->association) + (petition.ages ? rise : 0);
                }},
               state.now) {}

void restore_policy(State& state, std::span<const UsageRecord> usage) {
  state.policy = std::make_shared<Policy>(state);
  state.policy->books.meter.restore(usage, state.site.usage);
  state.jobs.observer = [&state, &books = state.policy->books](const JobRecord& job, bool present) {
    books.note(job, present);
    observe_job(state, job, present);
  };
}

void configure_policy(State& state) {
  auto& policy = *state.policy;
  const auto& config = *state.config;
  policy.terms.clear();
  policy.setbacks.clear();
  policy.next_to_compare.reset();
  policy.shares_due = 0;
  policy.books.recount();
  std::vector<NodeIndex> nodes(config.nodes.size());
  std::iota(nodes.begin(), nodes.end(), 0);
  policy.cluster_tres = tres_of(config, nodes);
  count_of(policy.cluster_tres, {TresType::Billing}) = amount_in(policy.cluster_tres, {TresType::Cpu});
  for (const auto& license : config.licenses) {
    for (const auto& layer : license.layers)
      count_of(policy.cluster_tres, {TresType::License, license.name}) += layer.count;
  }
  policy.smallest_nodes.clear();
  for (const auto& partition : config.partitions) {
    std::optional<Policy::NodeSize> least;
    for (const auto index : partition.nodes) {
      const auto& node = config.nodes[index];
      const Policy::NodeSize own{effective_cpus(node), node.memory - std::min(node.memory, node.specialized_memory)};
      least = {std::min(own.cpus, least.value_or(own).cpus), std::min(own.memory, least.value_or(own).memory)};
    }
    policy.smallest_nodes.push_back(least.value_or(Policy::NodeSize()));
  }
  find_top_priorities(state);
}

bool find_top_priorities(State& state) {
  const auto& settings = state.config->priority;
  std::uint32_t of_qos = 0;
  std::uint32_t of_associations = 0;
  for (const auto& qos : state.directory.all_qos()) {
    if (settings.qos_weight != 0 && qos && !qos->deleted) of_qos = std::max(of_qos, qos->priority);
  }
  if (settings.association_weight != 0) {
    for (const auto& association : state.directory.associations()) {
      if (association && !association->deleted && association->cluster == kOwnCluster)
        of_associations = std::max(of_associations, association->priority.value_or(0));
    }
  }
  auto known = std::tie(state.policy->top_qos_priority, state.policy->top_association_priority);
  const bool changed = known != std::tie(of_qos, of_associations);
  known = std::tie(of_qos, of_associations);
  return changed;
}

void configure_usage(State& state) { state.policy->books.meter.configure(state.site.usage); }

bool advance_policy(State& state) {
  auto& policy = *state.policy;
  if (policy.books.meter.reset_due() <= state.now) {
    policy.books.meter.reset();
    policy.shares_due = 0;
  }
  if (policy.next_to_compare) {
    compare_terms(state);
  } else if (policy.fair_share.is_updating()) {
    policy.fair_share.continue_update();
    if (!policy.fair_share.is_updating()) policy.next_to_publish = 0;
  } else if (policy.next_to_publish) {
    publish_shares(state);
  } else if (policy.shares_due <= state.now && (policy.shares_wanted || needs_shares(state))) {
    begin_share_update(state);
  } else {
    // Looking only for jobs that had lost their account holds up no others.
    const bool is_urgent = policy.affects_all || !policy.affected_users.empty();
    if (policy.next_to_review) review_affected(state);
    return is_urgent;
  }
  return true;
}

Instant next_policy_time(const State& state) {
  const auto& policy = *state.policy;
  const bool shares_matter =
      (state.config->priority.fair_share_weight != 0 && state.jobs.tasks() != 0) || !policy.waitlist.empty();
  return std::min({policy.books.meter.reset_due(), policy.waitlist.next_wake_time(),
                   shares_matter && needs_shares(state) ? policy.shares_due : kForever});
}

bool has_present_shares(State& state) {
  auto& policy = *state.policy;
  policy.shares_wanted = policy.shares_due <= state.now;
  return !policy.shares_wanted && !policy.fair_share.is_updating();
}

const TermsPtr& terms_of(const State& state, const JobRecord& job, const PartitionConfig& partition) {
  const accounting::Applicant applicant{job.association, job.qos, job.owner.uid, &partition};
  return refreshed(state, applicant, state.policy->terms[applicant]);
}

double share_points(const State& state, AssociationId association) {
  constexpr double kRounding = 1e-6;
  return std::floor(state.policy->fair_share.of(association).factor * state.config->priority.fair_share_weight +
                    kRounding);
}

}  // namespace sluice::core
