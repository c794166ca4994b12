#include "core/identity.h"

#include <algorithm>

#include "core/clusters.h"
#include "core/review.h"

namespace sluice::core {

JobKey take_key(State& state) {
  const auto key = static_cast<JobKey>(state.counters.next_key++);
  state.batch.counters = state.counters;
  return key;
}

JobId take_job_id(State& state) {
  JobId& next = state.counters.next_job_id;
  JobId id = 0;
  do {
    if (next < state.config->first_job_id || next > state.config->max_job_id) next = state.config->first_job_id;
    id = next++ | state.clusters->own_index << kLocalIdBits;
  } while (state.jobs.id_in_use(id));
  state.batch.counters = state.counters;
  return id;
}

bool has_room_for(const State& state, std::uint64_t tasks) {
  // An array keeps its id after the task that had it has left, so a task may account for two.
  const std::uint64_t ids = (state.config->max_job_id - state.config->first_job_id) / 2;
  return state.jobs.tasks() + tasks <= std::min<std::uint64_t>(state.config->max_job_count, ids);
}

Job& split_off(State& state, Job& job, const IndexSet& tasks) {
  if (!job->array || job->array->is_task) return job;
  if (tasks.size() == job->array->tasks.size()) {
    if (tasks.single()) state.jobs.change(job, [](JobRecord& record) { record.array->is_task = true; });
    return job;
  }
  JobRecord part;
  state.jobs.change(job, [&](JobRecord& record) {
    auto rest = std::exchange(record.array->tasks, tasks);
    part = record;
    if (tasks.single()) {
      rest.erase(tasks.front());
    } else {
      rest = rest.difference(tasks);
    }
    record.array->tasks = std::move(rest);
  });
  part.key = take_key(state);
  part.id = take_job_id(state);
  part.array->is_task = tasks.single();
  Job& added = state.jobs.add(std::move(part));
  recount_copies(state, job);
  request_review(state, added);
  return added;
}

}  // namespace sluice::core
