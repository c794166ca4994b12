#include "core/petitions.h"

#include <algorithm>

#include "model/job_tres.h"

namespace sluice::core {
namespace {

using accounting::Ask;
using accounting::Measure;
using accounting::Petition;
using accounting::Rule;

bool takes_whole_nodes(const ClusterConfig& config, const scheduler::Choice& choice) {
  return choice.resources.sharing == Sharing::Exclusive || config.scheduling.consumable == Consumable::Node ||
         choice.partition->over_subscribe == OverSubscribe::Exclusive;
}

bool has_rule(const accounting::JobTerms& terms, Measure measure) {
  return std::ranges::count(terms.rules, measure, &Rule::measure) != 0;
}

// Whole nodes, and all of their memory, are at least as much as the partition's smallest have.
Ask least_asked(const State& state, const accounting::JobTerms& terms, const scheduler::Choice& choice) {
  const auto& config = *state.config;
  const auto& asked = choice.resources;
  auto all = tres_of(config, asked);
  const auto nodes = std::max(requested_nodes(asked), 1U);
  const auto& smallest = state.policy->smallest_nodes[choice.partition - config.partitions.data()];
  const auto raise = [&](TresType type, std::uint64_t least) {
    auto& count = count_of(all, {type});
    count = std::max(count, least * nodes);
  };
  if (takes_whole_nodes(config, choice)) raise(TresType::Cpu, smallest.cpus);
  if (asked.memory_per_node == 0) raise(TresType::Memory, smallest.memory);
  Ask ask{.tres = only_tracked(config, with_billing(config, *choice.partition, std::move(all))),
          .time_limit = choice.time_limit};
  if (!has_rule(terms, Measure::NodeTres)) return ask;
  const bool may_spread = asked.max_nodes == 0 && asked.tasks_per_node != 0 && asked.tasks != 0;
  const auto most_nodes = std::max({nodes, asked.max_nodes, may_spread ? asked.tasks / asked.tasks_per_node : 0});
  ask.on_one_node = ask.tres;
  for (auto& entry : ask.on_one_node) entry.count = (entry.count + most_nodes - 1) / most_nodes;
  return ask;
}

Ask allocated(const State& state, const accounting::JobTerms& terms, const PartitionConfig& partition,
              const scheduler::Placement& placement) {
  const auto& config = *state.config;
  const auto of = [&](const Allocation& allocation) {
    return only_tracked(config, with_billing(config, partition, tres_of(allocation)));
  };
  Ask ask{.tres = of(placement.allocation), .time_limit = placement.time_limit};
  if (!has_rule(terms, Measure::NodeTres)) return ask;
  for (const auto& share : placement.allocation.shares) {
    for (const auto& [tres, count] : of({.shares = {share}})) {
      auto& most = count_of(ask.on_one_node, tres);
      most = std::max(most, count);
    }
  }
  return ask;
}

// `least_of` gives, from a rule and the need, what the job would add to the rule's level at the least; or nothing if
// the rule does not apply.
template <class Least>
void add_ask(const JobRecord& job, const accounting::JobTerms& terms, const Ask& ask, Petition& petition,
             Least least_of) {
  for (const auto& rule : terms.rules) {
    if (rule.measure >= Measure::Submitted || (rule.measure == Measure::JobWall && job.spec->time_granted)) continue;
    const double need = accounting::need_of(rule, terms, ask);
    const std::optional<double> least = least_of(rule, need);
    if (!least) continue;
    if (!petition.breach && accounting::is_out_of_reach(rule, need)) petition.breach = {&rule, need, need};
    if (!rule.is_per_job() && need > 0) add_claim(petition, {&rule, need, *least});
  }
}

}  // namespace

void add_claim(Petition& petition, const accounting::Claim& claim) {
  const auto same =
      std::ranges::find_if(petition.claims, [&](const auto& other) { return *other.rule == *claim.rule; });
  if (same == petition.claims.end()) return petition.claims.push_back(claim);
  same->need += claim.need;
  same->least += claim.least;
  if (!petition.breach && accounting::is_out_of_reach(*same->rule, same->least)) petition.breach = *same;
}

void add_request(const State& state, const JobRecord& job, const scheduler::Choice& choice, Petition& petition) {
  const auto& terms = *petition.terms.emplace_back(terms_of(state, job, *choice.partition));
  if (terms.rules.empty()) return;
  petition.preempts |= terms.preempts;
  // Most sites limit only the number of jobs.
  const bool counts_only = std::ranges::all_of(terms.rules, [](const Rule& rule) {
    return rule.measure == Measure::Jobs || rule.measure == Measure::JobWall || rule.measure >= Measure::FairShare;
  });
  const auto ask = counts_only ? Ask{.time_limit = choice.time_limit} : least_asked(state, terms, choice);
  const auto& asked = choice.resources;
  const bool whole_nodes = takes_whole_nodes(*state.config, choice);
  if (!counts_only) petition.kind = petition.kind * 31 + std::uint64_t{asked.max_nodes} * 2 + (whole_nodes ? 1 : 0);
  add_ask(job, terms, ask, petition, [&](const Rule& rule, double need) {
    // Nobody is preempted on the chance that the room is on a node which the group has.
    if (!rule.counts_nodes() || whole_nodes || terms.preempts) return need;
    // That one job finds no room on the nodes which its group has says little about jobs of another size.
    petition.kind = petition.kind * 1'000'003 + requested_cpus(asked);
    return 0.0;
  });
}

void add_placement(const State& state, const JobRecord& job, const scheduler::Placement& placement,
                   Petition& petition) {
  const auto& partition = *find_partition(*state.config, placement.allocation.partition);
  const auto& terms = *petition.terms.emplace_back(terms_of(state, job, partition));
  if (terms.rules.empty()) return;
  add_ask(job, terms, allocated(state, terms, partition, placement), petition,
          [&](const Rule& rule, double need) -> std::optional<double> {
            // As in Slurm, a limit on one type of a GRES binds only jobs that name the type.
            const bool is_typed = rule.tres.type == TresType::Gres && rule.tres.name.contains(':');
            if (is_typed && amount_in(tres_of(*state.config, job.spec->resources), rule.tres) == 0) return std::nullopt;
            if (!rule.counts_nodes()) return need;
            return static_cast<double>(std::ranges::count_if(placement.allocation.shares, [&](const NodeShare& share) {
              return !rule.tally->nodes.contains(accounting::node_hash(share));
            }));
          });
}

}  // namespace sluice::core
