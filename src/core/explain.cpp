#include "core/explain.h"

#include <algorithm>
#include <ranges>

#include "base/time_units.h"
#include "core/job_demands.h"
#include "core/limit_outlook.h"
#include "core/listing.h"
#include "core/partitions.h"
#include "core/priority.h"
#include "core/privacy.h"
#include "core/queue_cursor.h"
#include "wire/packed_job.h"

namespace sluice::core {
namespace {

// docs/why-and-simulate.md states these.
constexpr std::size_t kMaxPartitions = 8;
constexpr std::size_t kMaxTasksExamined = 1000;
constexpr int kMaxEstimates = 16;
// An estimate so far off rests on a job without a time limit.
constexpr Seconds kBeyondSight = Seconds{365} * 24 * 60 * 60;

// The first that waits, else the first that runs, else the first that did not complete, else the first.
JobPtr record_to_explain(State& state, const JobRef& ref) {
  std::vector<JobKey> keys;
  if (const Array* array = state.jobs.find_array(ref.id); array != nullptr && ref.tasks.empty()) {
    for (const auto key : array->groups | std::views::take(kMaxTasksExamined)) keys.push_back(key);
    for (const auto& task : array->by_task | std::views::reverse | std::views::take(kMaxTasksExamined))
      keys.push_back(task.second);
  } else {
    keys = state.jobs.resolve(ref);
  }
  if (keys.empty()) return nullptr;
  const auto key = std::ranges::min(keys, {}, [&](JobKey one) {
    const auto& summary = state.jobs.all().at(one).summary;
    return std::tuple(summary.finished, summary.holds_nodes, summary.shown_state == JobState::Completed, one);
  });
  return named_part(state.jobs.at(key).record, {ref});
}

JobRecord with_spec(JobRecord job, JobSpec spec) {
  job.spec = std::make_shared<JobSpec>(std::move(spec));
  return job;
}

PartitionOutlook outlook_in(State& state, const Sight& sight, const PartitionConfig& partition, const JobRecord& job,
                            JobKey leader) {
  PartitionOutlook outlook{.name = partition.name,
                           .nodes = static_cast<std::uint32_t>(partition.nodes.size()),
                           .max_time = partition.max_time,
                           .min_nodes = partition.min_nodes,
                           .max_nodes = partition.max_nodes};
  auto here = job;
  edit_spec(here, [&](JobSpec& spec) { spec.partitions = partition.name; });
  const auto choices = choices_of(state, here);
  if (choices.usable.empty()) outlook.obstacle = choices.obstacle;

  auto choice = choices.usable.empty() ? fit_job(state, partition, job).choice : choices.usable.front();
  const auto demands = node_demands(choice.resources);
  for (const auto& [options, resources] : demands.each) {
    outlook.demands.push_back({options, outlook.nodes - state.scheduler->count_suitable({&partition, resources})});
  }
  auto resources = demands.together;
  resources.sharing = choice.resources.sharing;
  resources.yields_within = choice.resources.yields_within;
  if (!choices.usable.empty()) resources.reservation = choice.resources.reservation;
  choice.resources = std::move(resources);
  const auto standing = state.scheduler->standing(choice, leader, job.owner.uid, state.now);
  outlook.census = standing.census;
  outlook.ahead = standing.copies_ahead;
  outlook.more_ahead = standing.more_ahead;
  for (const auto key : standing.ahead) {
    const JobPtr other = wire::unpack(state.jobs.all().at(key));
    if (sight.sees(*other)) outlook.first_ahead.push_back(format("{} ({})", display_id(*other), other->owner.user));
  }
  return outlook;
}

// When the job would start from its place in the queue, had it asked for something else.
class WhatIf {
 public:
  WhatIf(State& state, const JobRecord& job) : state_(state), job_(job) {}

  std::optional<scheduler::Start> start_with(const JobSpec& spec) {
    if (++estimates_ > kMaxEstimates) return std::nullopt;
    const auto changed = with_spec(job_, spec);
    auto choices = choices_of(state_, changed);
    if (choices.usable.empty()) return std::nullopt;
    auto candidate = candidate_of(state_, job_, {{job_.key, std::move(choices.usable)}});
    --candidate.sequence;  // Just ahead of itself, lest its own promise stand in the way.
    auto start = state_.scheduler->estimate(candidate, state_.now);
    return start && start->time - state_.now < kBeyondSight ? start : std::nullopt;
  }

 private:
  State& state_;
  const JobRecord& job_;
  int estimates_ = 0;
};

std::vector<SoonerStart> sooner_starts(State& state, const JobRecord& job) {
  WhatIf what_if(state, job);
  const auto as_it_is = what_if.start_with(*job.spec);
  const auto to_beat = as_it_is ? as_it_is->time : kForever;
  std::vector<SoonerStart> sooner;
  if (to_beat <= state.now) return sooner;

  // The scheduler finds the longest limit that fits a gap, as for --time-min.
  auto elastic = *job.spec;
  elastic.time_min = kMinute;
  const auto gap = job.time_limit > kMinute ? what_if.start_with(elastic) : std::nullopt;
  if (gap && gap->time <= state.now) sooner.push_back({time_option(gap->components.front().time_limit), gap->time});

  for (const auto& cuts : smaller_requests(job, sooner.empty())) {
    for (const auto& [change, spec] : cuts) {
      const auto start = what_if.start_with(spec);
      if (!start || start->time >= to_beat) continue;
      sooner.push_back({change, start->time});
      break;
    }
  }
  std::ranges::stable_sort(sooner, {}, &SoonerStart::time);
  return sooner;
}

bool may_be_too_large(const Job& leader) {
  using enum Reason;
  constexpr Reason kOfSize[] = {PartitionNodeLimit, PartitionTimeLimit, PartitionConfig, BadConstraints,
                                MaxMemPerLimit};
  return leader.queued || std::ranges::count(kOfSize, leader.parked) != 0;
}

}  // namespace

Result<Explanation> explain(State& state, const Actor& actor, const JobRef& ref) {
  const JobPtr job = record_to_explain(state, ref);
  const Sight sight(state, actor);
  if (!job || !sight.sees(*job)) return fail(ErrorCode::InvalidJobId);
  Explanation explanation{view_of(state, as_seen_by(actor, job)), state.now};
  if (const Array* array = job->array ? state.jobs.find_array(job->array->id) : nullptr) {
    explanation.tasks_running = array->occupying;
    explanation.tasks_waiting = array->unfinished - std::min(array->unfinished, array->occupying);
  }
  if (job->state != JobState::Pending) return explanation;
  if (std::ranges::count(job->dependencies.terms, DependencyKind::Singleton, &Dependency::kind) != 0) {
    const auto first = state.jobs.first_namesake(*job);
    if (first != JobKey::None && first != job->key) explanation.namesake = display_id(*state.jobs.at(first));
  }
  const Job& leader = *state.jobs.components(state.jobs.at(job->key)).front();
  explanation.limits = limit_outlooks(state, Sight(state, actor), *leader);
  if (!may_be_too_large(leader)) return explanation;
  for (const auto name : split(job->spec->partitions)) {
    if (sight.hidden().nodes || sight.hidden().partitions) break;
    const auto* partition = find_partition(*state.config, name);
    if (partition == nullptr || explanation.partitions.size() == kMaxPartitions) continue;
    explanation.partitions.push_back(outlook_in(state, sight, *partition, *job, leader->key));
  }
  if (!job->het) explanation.sooner = sooner_starts(state, *job);
  return explanation;
}

}  // namespace sluice::core
