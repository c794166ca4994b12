#include "core/dependencies.h"

#include <algorithm>
#include <set>
#include <tuple>
#include <unordered_set>

#include "core/buffers.h"
#include "core/far_dependencies.h"
#include "core/federation.h"
#include "core/identity.h"
#include "core/review.h"

namespace sluice::core {
namespace {

// How far the job, task or array that a term names has come.
struct Progress {
  bool known = false;
  bool started = true;
  bool finished = true;
  bool successful = true;
  Instant start_time = 0;

  void add(const JobRecord& job) {
    known = true;
    started = started && (job.state != JobState::Pending || job.attempt > 0 || runs_elsewhere(job));
    finished = finished && is_finished(job);
    successful = successful && job.state == JobState::Completed;
    const Instant start = runs_elsewhere(job) ? federation_of(job)->started_there : job.start_time;
    start_time = std::max(start_time, start != 0 ? start : job.end_time);
  }
};

JobRef target_of(const Dependency& term) {
  return {.id = term.job, .tasks = term.task ? IndexSet::of(*term.task) : IndexSet{}};
}

Progress progress_of(State& state, const Dependency& term, const Recalled& recalled) {
  if (const auto far = far_fate(state, term))
    return {far->known, far->started, far->finished, far->successful, far->start_time};
  Progress progress{.successful = !term.saw_failure};
  const auto target = target_of(term);
  const Array* array = term.task ? nullptr : state.jobs.find_array(term.job);
  if (array != nullptr) {
    progress = {.known = true,
                .started = array->unstarted == 0,
                .finished = array->unfinished == 0,
                .successful = progress.successful && array->unsuccessful == 0,
                .start_time = state.now};
  } else {
    for (const auto key : state.jobs.resolve(target)) progress.add(*state.jobs.at(key));
  }
  for (const auto& job : recalled.named(target)) progress.add(*job);
  return progress;
}

enum class Outcome { Open, Met, Failed };

Outcome judge_singleton(State& state, const JobRecord& job) {
  const Job& first = state.jobs.at(state.jobs.first_namesake(job));
  const bool own = first->key == job.key || (first->array && job.array && first->array->id == job.array->id) ||
                   (first->het && job.het && first->het->leader == job.het->leader);
  return own && is_clear_everywhere(state, job) ? Outcome::Met : Outcome::Open;
}

Outcome judge(State& state, const JobRecord& job, Dependency& term, const Recalled& recalled) {
  if (term.failed) return Outcome::Failed;
  if (term.kind == DependencyKind::Singleton) return judge_singleton(state, job);
  const auto after_delay = [&] { return term.started_at + term.delay <= state.now ? Outcome::Met : Outcome::Open; };
  // The job that it names may be forgotten while the delay runs.
  if (term.started_at != 0) return after_delay();
  const auto progress = progress_of(state, term, recalled);
  if (!progress.known) return Outcome::Failed;
  if (term.kind == DependencyKind::After) {
    if (!progress.started) return Outcome::Open;
    term.started_at = progress.start_time != 0 ? progress.start_time : state.now;
    return after_delay();
  }
  if (!progress.finished) return Outcome::Open;
  const bool minds_buffers = term.kind == DependencyKind::AfterBurstBuffer || !job.spec->burst_buffer.empty();
  if (minds_buffers && awaits_stage_out(state, target_of(term))) return Outcome::Open;
  if (term.kind == DependencyKind::AfterAny || term.kind == DependencyKind::AfterBurstBuffer) return Outcome::Met;
  return progress.successful == (term.kind != DependencyKind::AfterNotOk) ? Outcome::Met : Outcome::Failed;
}

bool awaits_correspondence(const Dependency& term, JobId array) {
  return term.kind == DependencyKind::AfterCorresponding && term.job == array && !term.task && !term.failed;
}

// Ties those tasks of `job` that correspond to the finished record `done` to it, in a record of their own.
Job* pair_off(State& state, Job& job, const JobRecord& done) {
  const auto shared = done.array->tasks.intersection(job->array->tasks);
  const auto awaits = [&](const auto& term) { return awaits_correspondence(term, done.array->id); };
  if (shared.empty() || std::ranges::none_of(job->dependencies.terms, awaits)) return nullptr;
  Job& part = split_off(state, job, shared);
  state.jobs.change(part, [&](JobRecord& record) {
    for (auto& term : record.dependencies.terms) {
      if (!awaits(term)) continue;
      term = {.kind = term.kind, .job = term.job, .task = shared.front()};
    }
  });
  request_review(state, part);
  return &part;
}

bool waits_for(State& state, const Dependencies& dependencies, const JobRecord& dependent) {
  std::vector<const Dependencies*> open{&dependencies};
  std::unordered_set<JobKey> seen;
  std::set<std::pair<JobId, std::uint32_t>> followed;
  while (!open.empty()) {
    const auto* next = open.back();
    open.pop_back();
    for (const auto& term : next->terms) {
      if (!followed.emplace(term.job, term.task.value_or(kWholeJob)).second) continue;
      const auto target = target_of(term);
      for (const auto key : state.jobs.resolve(target)) {
        if (key == dependent.key && names(target, dependent)) return true;
        const Job& job = state.jobs.at(key);
        if (job->state == JobState::Pending && seen.insert(key).second) open.push_back(&job->dependencies);
      }
    }
  }
  return false;
}

void drop_repeated_terms(std::vector<Dependency>& terms) {
  std::set<std::tuple<DependencyKind, JobId, std::uint32_t, Seconds>> seen;
  std::erase_if(terms, [&](const Dependency& term) {
    return !seen.emplace(term.kind, term.job, term.task.value_or(kWholeJob), term.delay).second;
  });
}

void review_all(State& state, const std::vector<JobKey>& keys) {
  for (const auto key : keys) request_review(state, state.jobs.at(key));
}

}  // namespace

std::vector<JobId> ids_to_recall(State& state, std::string_view expression) {
  std::vector<JobId> ids;
  for (const auto& term : parse_dependencies(expression).value_or(Dependencies{}).terms) {
    if (term.kind == DependencyKind::Singleton) continue;
    if (const Array* array = state.jobs.find_array(term.job)) {
      const auto any = array->groups.empty() ? array->by_task.begin()->second : *array->groups.begin();
      if (array->present < state.jobs.at(any)->array->count) ids.push_back(term.job);
    } else if (state.jobs.find(term.job) == nullptr) {
      ids.push_back(term.job);
    }
  }
  std::ranges::sort(ids);
  ids.erase(std::ranges::unique(ids).begin(), ids.end());
  return ids;
}

Result<Dependencies> prepare_dependencies(State& state, std::string_view expression, const Recalled& recalled,
                                          const JobRecord* dependent) {
  auto dependencies = parse_dependencies(expression);
  if (!dependencies) return dependencies;
  drop_repeated_terms(dependencies->terms);
  for (auto& term : dependencies->terms) {
    if (term.kind == DependencyKind::Singleton) continue;
    if (!progress_of(state, term, recalled).known) return fail(ErrorCode::Dependency);
    term.whole_array = !term.task && state.jobs.find_array(term.job) != nullptr;
    term.saw_failure = std::ranges::any_of(recalled.named(target_of(term)),
                                           [](const auto& job) { return job->state != JobState::Completed; });
  }
  if (dependent != nullptr && waits_for(state, *dependencies, *dependent)) return fail(ErrorCode::CircularDependency);
  return dependencies;
}

void catch_up_dependencies(State& state, Job& job, const Recalled& recalled) {
  std::vector<Job*> parts{&job};
  for (const auto& term : std::vector(job->dependencies.terms)) {
    if (!job->array || !awaits_correspondence(term, term.job)) continue;
    for (Job* whole : std::vector(parts)) {
      const JobRef corresponding{.id = term.job, .tasks = (*whole)->array->tasks};
      auto done = recalled.named(corresponding);
      for (const auto key : state.jobs.resolve(corresponding)) done.push_back(state.jobs.at(key).record);
      for (const auto& other : done) {
        if (!is_finished(*other)) continue;
        if (Job* part = pair_off(state, *whole, *other); part != nullptr && part != whole) parts.push_back(part);
      }
    }
  }
  for (Job* part : parts) settle_dependencies(state, *part, recalled);
}

DependencyVerdict settle_dependencies(State& state, Job& job, const Recalled& recalled) {
  if (job->dependencies.terms.empty()) return {};
  const bool any = job->dependencies.any;
  std::vector<Dependency> left;
  DependencyVerdict verdict;
  std::size_t failures = 0;
  bool changed = false;
  for (const auto& before : job->dependencies.terms) {
    auto term = before;
    const auto outcome = judge(state, *job, term, recalled);
    term.failed = outcome == Outcome::Failed;
    changed =
        changed || outcome == Outcome::Met || term.failed != before.failed || term.started_at != before.started_at;
    if (outcome == Outcome::Met && any) {
      left.clear();
      break;
    }
    if (outcome == Outcome::Met) continue;
    failures += term.failed ? 1 : 0;
    const auto due = term.started_at + term.delay;
    if (term.started_at != 0 && (verdict.wake_time == 0 || due < verdict.wake_time)) verdict.wake_time = due;
    left.push_back(term);
  }
  if (changed) state.jobs.change(job, [&](JobRecord& record) { record.dependencies.terms = left; });
  if (left.empty()) return {};
  verdict.reason =
      (any ? failures == left.size() : failures > 0) ? Reason::DependencyNeverSatisfied : Reason::Dependency;
  return verdict;
}

wire::Fate fate_of(State& state, JobId id, std::optional<std::uint32_t> task, const Recalled& recalled) {
  if (origin_of(state, id) != nullptr) return {.id = id, .task = task, .known = true};
  const auto progress = progress_of(state, {.job = id, .task = task}, recalled);
  return {id, task, progress.known, progress.started, progress.finished, progress.successful, progress.start_time};
}

void wake_dependents(State& state, const JobRecord& job) {
  if (job.het) review_all(state, state.jobs.dependents(job.het->leader, kWholeJob, kWholeJob));
  if (!job.array || job.id != job.array->id) review_all(state, state.jobs.dependents(job.id, kWholeJob, kWholeJob));
  if (!job.array) return;
  const auto id = job.array->id;
  review_all(state, state.jobs.dependents(id, job.array->tasks.front(), job.array->tasks.back()));
  if (is_finished(job)) {
    for (const auto key : state.jobs.dependents(id, kCorrespondingTask, kCorrespondingTask)) {
      pair_off(state, state.jobs.at(key), job);
    }
  }
  const Array& array = *state.jobs.find_array(id);
  const bool was_unstarted = job.state == JobState::Running || job.start_time == 0;
  if (array.unfinished == 0 || (array.unstarted == 0 && was_unstarted)) {
    review_all(state, state.jobs.dependents(id, kWholeJob, kWholeJob));
  }
}

void wake_namesake(State& state, const JobRecord& job) {
  Job* first = state.jobs.find(state.jobs.first_namesake(job));
  if (first == nullptr || (*first)->state != JobState::Pending || (*first)->dependencies.terms.empty()) return;
  review_all(state, state.jobs.resolve({.id = (*first)->array ? (*first)->array->id : (*first)->id}));
}

void pass_on_outcome(State& state, const JobRecord& job) {
  if (job.state == JobState::Completed || (!job.array && !job.het)) return;
  const auto id = job.array ? job.array->id : job.het->leader;
  const auto unaware = [&](const Dependency& term) { return term.job == id && !term.task && !term.saw_failure; };
  for (const auto key : state.jobs.dependents(id, kWholeJob, kWholeJob)) {
    Job& dependent = state.jobs.at(key);
    if (std::ranges::none_of(dependent->dependencies.terms, unaware)) continue;
    state.jobs.change(dependent, [&](JobRecord& record) {
      for (auto& term : record.dependencies.terms) term.saw_failure = term.saw_failure || unaware(term);
    });
  }
}

}  // namespace sluice::core
