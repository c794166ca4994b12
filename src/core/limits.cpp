#include "core/limits.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "base/time_units.h"
#include "core/partitions.h"
#include "core/petitions.h"
#include "core/review.h"
#include "model/job_tres.h"

namespace sluice::core {
namespace {

using accounting::Claim;
using accounting::Measure;
using accounting::Petition;
using accounting::Rule;

constexpr Seconds kSetback = 60;
// Each of its tries may cost other jobs their lives.
constexpr Seconds kSetbackOfPreemptor = 3600;
// Jobs that start later use a budget up sooner than was foreseen.
constexpr Seconds kLongestUnwatched = 300;

bool is_enforced(const State& state) { return state.config->accounting.enforce_limits; }

template <class Visit>
void for_each_partition(const State& state, const JobRecord& job, Visit visit) {
  for (const auto name : split(job.spec->partitions)) {
    if (const auto* partition = find_partition(*state.config, name))
      visit(*partition, terms_of(state, job, *partition));
  }
}

std::unexpected<Error> refuse(const Rule& rule) {
  return fail(ErrorCode::AccountingPolicy, accounting::reason_name(rule));
}

// A job counts in all of its partitions until it starts.
Petition submitted_by(const State& state, std::span<const JobRecord> jobs) {
  Petition all;
  for (const auto& job : jobs) {
    Petition own;
    for_each_partition(state, job, [&](const PartitionConfig&, const TermsPtr& terms) {
      for (const auto& rule : terms->rules) {
        if (rule.measure == Measure::Submitted) add_claim(own, {&rule});
      }
    });
    for (const auto& claim : own.claims) add_claim(all, {claim.rule, static_cast<double>(task_count(job))});
  }
  return all;
}

Result<> check_denial(const State& state, const JobRecord& job) {
  Result<> verdict;
  bool could_run = false;
  for_each_partition(state, job, [&](const PartitionConfig& partition, const TermsPtr& terms) {
    Petition petition;
    if (terms->allowance.has(QosFlag::DenyOnLimit))
      add_request(state, job, fit_job(state, partition, job).choice, petition);
    could_run |= !petition.breach;
    if (petition.breach && verdict) verdict = refuse(*petition.breach->rule);
  });
  return could_run ? Result<>() : verdict;
}

// Returns whether the job is on offer.
bool enter(State& state, JobKey leader, scheduler::Candidate& candidate, const scheduler::Choice& choice,
           Petition petition) {
  auto& policy = *state.policy;
  const auto [first, end] = policy.setbacks.equal_range(leader);
  for (auto it = first; it != end && !petition.breach; ++it) {
    const auto& [terms, claim, until] = it->second;
    if (until <= state.now || (petition.terms.size() == 1 && petition.terms.front() != terms)) continue;
    petition.terms.push_back(terms);
    petition.breach = claim;
  }
  if (petition.claims.empty() && !petition.breach) return true;
  petition.tier = choice.partition->priority_tier;
  petition.ages = candidate.ageing_since.has_value();
  const double points =
      static_cast<double>(candidate.priority) + choice.points -
      state.config->priority.points_per_second() * static_cast<double>(candidate.ageing_since.value_or(0));
  const auto copies =
      policy.waitlist.enter(std::move(petition), {points, candidate.sequence, leader}, candidate.copies);
  if (copies != 0) candidate.copies = copies;
  return copies != 0;
}

// Its components count together, each in the first partition that its own size does not rule out.
bool pass_together(State& state, std::span<Job* const> components, scheduler::Candidate& candidate) {
  Petition petition;
  for (std::size_t index = 0; index < components.size(); ++index) {
    const auto& job = **components[index];
    auto& choices = candidate.components[index].choices;
    const auto is_ruled_out = [&](const scheduler::Choice& choice) {
      Petition alone;
      add_request(state, job, choice, alone);
      return alone.breach.has_value();
    };
    if (!std::ranges::all_of(choices, is_ruled_out)) std::erase_if(choices, is_ruled_out);
    add_request(state, job, choices.front(), petition);
  }
  const auto& leader = candidate.components.front();
  return enter(state, leader.key, candidate, leader.choices.front(), std::move(petition));
}

bool review_if_any(State& state, std::optional<JobKey> key) {
  if (Job* job = key ? state.jobs.find(*key) : nullptr) request_review(state, *job);
  return true;
}

}  // namespace

Result<> check_limits(State& state, std::span<const JobRecord> drafts, const JobRecord* before) {
  if (!is_enforced(state)) return {};
  const auto counted = before != nullptr ? submitted_by(state, {before, 1}) : Petition();
  for (const auto& job : drafts) SLUICE_TRY(check_denial(state, job));
  for (const auto& [rule, need, least] : submitted_by(state, drafts).claims) {
    const auto is_same_tally = [&](const Claim& claim) { return claim.rule->tally == rule->tally; };
    if (std::ranges::none_of(counted.claims, is_same_tally) && state.policy->level_of(*rule) + need > rule->cap)
      return refuse(*rule);
  }
  return {};
}

void narrow_to_limits(const State& state, const accounting::JobTerms& terms, const JobSpec& spec,
                      scheduler::Choice& choice) {
  auto& asked = choice.resources;
  const auto whole = std::tuple(asked.max_nodes, asked.use_min_nodes, asked.tasks_per_node);
  for (const auto& rule : terms.rules) {
    const bool limits_nodes = rule.measure == Measure::JobTres && rule.tres.type == TresType::Node;
    if ((limits_nodes || rule.counts_nodes()) && asked.node_counts.empty()) {
      const auto room =
          static_cast<std::uint32_t>(std::clamp<double>(rule.cap - state.policy->level_of(rule), 1, kUnlimited));
      // Tasks that would fit on so many nodes are not spread over more. A group may have room again later.
      const auto most = asked.max_nodes != 0 ? asked.max_nodes : limits_nodes ? requested_tasks(asked) : 0;
      if (room < most) asked.max_nodes = std::max(room, requested_nodes(asked));
      if (room < most && spec.resources.max_nodes == 0) asked.use_min_nodes = true;
    } else if (rule.measure == Measure::NodeTres && rule.tres.type == TresType::Cpu && asked.tasks_per_node == 0) {
      const double tasks = std::floor(rule.cap / std::max(asked.cpus_per_task, 1U));
      const bool fits = asked.max_nodes == 0 || tasks * asked.max_nodes >= asked.tasks;
      if (tasks >= 1 && tasks < asked.tasks && fits) asked.tasks_per_node = static_cast<std::uint32_t>(tasks);
    } else if (rule.measure == Measure::JobMinutes && (spec.time_limit == 0 || spec.time_min != 0)) {
      const auto all = with_billing(*state.config, *choice.partition, tres_of(*state.config, asked));
      const double per_minute = accounting::need_of(rule, terms, {.tres = all, .time_limit = kMinute});
      if (per_minute * static_cast<double>(choice.time_limit) <= rule.cap * kMinute) continue;
      choice.time_limit = std::max({static_cast<Seconds>(rule.cap / per_minute) * kMinute, spec.time_min, kMinute});
    }
  }
  // A request that no nodes could meet once it is cut stays whole, so that the limit is what holds it back.
  auto cut = std::tie(asked.max_nodes, asked.use_min_nodes, asked.tasks_per_node);
  if (cut == whole) return;
  auto anywhere = choice;
  anywhere.resources.reservation.clear();
  if (!state.scheduler->check(anywhere)) cut = whole;
}

bool pass_limits(State& state, std::span<Job* const> components, scheduler::Candidate& candidate) {
  if (!is_enforced(state)) return true;
  if (components.size() > 1) return pass_together(state, components, candidate);
  const auto& job = **components.front();
  auto& choices = candidate.components.front().choices;
  std::erase_if(choices, [&](const scheduler::Choice& choice) {
    Petition petition;
    add_request(state, job, choice, petition);
    return !enter(state, job.key, candidate, choice, std::move(petition));
  });
  return !choices.empty();
}

Instant next_limit_review(const State& state, const JobRecord& leader) {
  Instant time = kForever;
  const auto [first, end] = state.policy->setbacks.equal_range(leader.key);
  for (auto it = first; it != end; ++it) {
    if (it->second.until > state.now) time = std::min(time, it->second.until);
  }
  return time;
}

bool allow_start(State& state, const scheduler::Start& start) {
  if (!is_enforced(state)) return true;
  auto& policy = *state.policy;
  Petition petition;
  for (const auto& placement : start.components)
    add_placement(state, *state.jobs.at(placement.key), placement, petition);
  const auto broken = std::ranges::find_if(petition.claims, [&](const Claim& claim) {
    return policy.level_of(*claim.rule) > claim.rule->cap - claim.least && claim.least > 0;
  });
  if (!petition.breach && broken == petition.claims.end()) return true;
  const auto leader = start.components.front().key;
  const auto claim = petition.breach ? *petition.breach : *broken;
  if (petition.breach || !policy.waitlist.stall(leader, *claim.rule)) {
    const auto owner = std::ranges::find_if(petition.terms, [&](const TermsPtr& terms) {
      return std::ranges::any_of(terms->rules, [&](const Rule& rule) { return &rule == claim.rule; });
    });
    policy.setbacks.insert(
        {leader, {*owner, claim, state.now + ((*owner)->preempts ? kSetbackOfPreemptor : kSetback)}});
  }
  request_review(state, state.jobs.at(leader));
  return false;
}

std::optional<Instant> grant_accrual(State& state, const JobRecord& job, Instant since) {
  const auto* partition =
      is_enforced(state) ? find_partition(*state.config, split_once(job.spec->partitions, ',').before) : nullptr;
  if (partition == nullptr || !terms_of(state, job, *partition)->limits_accrual) return std::nullopt;
  if (since == 0) return 0;
  if (job.accrual_granted.value_or(0) != 0) return std::max(*job.accrual_granted, since);
  Petition petition{.terms = {terms_of(state, job, *partition)}, .for_accrual = true};
  for (const auto& rule : petition.terms.front()->rules) {
    if (rule.measure == Measure::Accruing) petition.claims.push_back({&rule, 1, 1});
  }
  if (state.policy->waitlist.enter(std::move(petition), {0, job.sequence, job.key}, 1) == 0) return 0;
  return job.accrual_granted ? state.now : since;
}

Instant next_budget_review(const State& state, const JobRecord& job) {
  const bool may_kill = is_enforced(state) && !state.config->accounting.enforce_safely;
  const auto* partition = may_kill ? find_partition(*state.config, job.allocation.partition) : nullptr;
  if (partition == nullptr) return kForever;
  const auto& terms = *terms_of(state, job, *partition);
  Instant time = kForever;
  for (const auto& rule : terms.rules) {
    if (rule.measure != Measure::Minutes && rule.measure != Measure::Wall) continue;
    if (accounting::need_of(rule, terms, {.tres = tres_held(job), .time_limit = kMinute}) == 0) continue;
    const double seconds_left = (rule.cap - state.policy->level_of(rule)) * kMinute / rule.tally->flow(rule.slot).rate;
    const double wait = seconds_left > 0 ? std::min<double>(std::ceil(seconds_left), kLongestUnwatched) : 0;
    time = std::min(time, state.now + static_cast<Seconds>(wait));
  }
  return time;
}

bool follow_limits(State& state) {
  auto& policy = *state.policy;
  if (policy.books.has_changed()) {
    for (const auto* tally : policy.books.take_changed()) policy.waitlist.note_change(*tally);
  }
  return policy.waitlist.has_work() && review_if_any(state, policy.waitlist.work());
}

bool offer_spare_job(State& state) {
  auto& waitlist = state.policy->waitlist;
  return waitlist.has_spare_work() && !state.scheduler->has_work() && review_if_any(state, waitlist.spare_work());
}

}  // namespace sluice::core
