#include "importer/job_writer.h"

#include <algorithm>

#include "core/identity.h"
#include "core/usage.h"

namespace sluice::importer {
namespace {

// Slurm gives a requeued or resized job a new submit time, soon after the record before it has ended. Another job
// that has the id because ids have wrapped comes much later.
constexpr Seconds kLongestPause = Seconds{24} * 60 * 60;

bool continues(const JobRecord& job, const store::PastAttempt& earlier) {
  return earlier.uid == job.owner.uid && earlier.submit_time < job.submit_time &&
         job.submit_time - earlier.end_time <= kLongestPause;
}

}  // namespace

Result<bool> JobWriter::identify(JobRecord& job) {
  // It was migrated while it was pending.
  if (const auto* live = state_.jobs.find(job.id);
      live != nullptr && (*live)->submit_time == job.submit_time && (*live)->owner.uid == job.owner.uid)
    return false;
  // Its usage outlasts its record.
  if (job.id <= purged_.highest_id && job.end_time <= purged_.last_end) return false;
  auto namesakes = job.id <= highest_stored_ ? store::attempts_with_id(database_, job.id)
                                             : Result<std::vector<store::PastAttempt>>();
  if (!namesakes) return fail(namesakes.error());
  for (auto [it, end] = unwritten_.equal_range(job.id); it != end; ++it) namesakes->push_back(it->second);
  if (std::ranges::count(*namesakes, job.submit_time, &store::PastAttempt::submit_time) != 0) return false;
  const auto last = std::ranges::max_element(*namesakes, {}, &store::PastAttempt::attempt);
  if (last != namesakes->end() && continues(job, *last) && state_.jobs.find(last->attempt.job) == nullptr) {
    job.key = last->attempt.job;
    job.attempt = last->attempt.number + 1;
  } else {
    job.key = core::take_key(state_);
  }
  unwritten_.emplace(job.id, store::PastAttempt{attempt_of(job), job.owner.uid, job.submit_time, job.end_time});
  return true;
}

Result<> JobWriter::join_array(JobRecord& job) {
  const auto [known, is_new] = arrays_.try_emplace(job.array->id, job.key);
  if (is_new) {
    const auto stored = store::first_key_of_array(database_, job.array->id, job.owner.uid);
    if (!stored) return fail(stored.error());
    if (*stored != JobKey::None) known->second = *stored;
  }
  job.array->first_key = known->second;
  return {};
}

void JobWriter::charge(JobRecord& job) {
  const auto& directory = state_.directory;
  const auto& spec = *job.spec;
  const auto* association = directory.association_for(spec.account, job.owner.user, spec.partitions);
  const auto* qos = directory.find_qos(spec.qos);
  const auto* wckey = spec.wckey.empty() ? nullptr : directory.find_wckey(job.owner.user, spec.wckey);
  job.association = association != nullptr ? association->id : 0;
  job.qos = qos != nullptr ? qos->id : 0;
  job.wckey = wckey != nullptr ? wckey->id : 0;
  if (association == nullptr) ++progress_.uncharged;
  core::add_past_usage(state_, job);
}

Result<> JobWriter::write(std::vector<PastJob> jobs) {
  if (!highest_stored_) {
    const auto highest = store::highest_past_id(database_);
    if (!highest) return fail(highest.error());
    highest_stored_ = *highest;
    const auto purged = store::purged_jobs(database_);
    if (!purged) return fail(purged.error());
    purged_ = *purged;
  }
  Batch batch;
  for (auto& [job, spec, steps] : jobs) {
    highest_ = std::max(highest_, job->id);
    if (!has_ended(*job)) {
      ++progress_.unfinished;
      continue;
    }
    const auto is_new = identify(*job);
    if (!is_new) return fail(is_new.error());
    ++(*is_new ? progress_.jobs : progress_.known);
    if (!*is_new) continue;
    if (job->array) SLUICE_TRY(join_array(*job));
    charge(*job);
    first_submit_ = std::min({first_submit_, job->submit_time, job->start_time != 0 ? job->start_time : kForever});
    for (auto& step : steps) batch.steps.emplace_back(std::move(step)).attempt = attempt_of(*job);
    batch.history.push_back(std::move(job));
  }
  highest_stored_ = std::max(*highest_stored_, highest_);
  unwritten_.clear();
  arrays_.clear();
  core::save_usage(state_, batch);
  return store_.commit(batch);
}

Result<> JobWriter::finish() {
  auto& counters = state_.counters;
  if (highest_ != 0) counters.next_job_id = std::max(counters.next_job_id, highest_ + 1);
  auto size = store::first_cluster_event(database_);
  if (!size) return fail(size.error());
  // Nothing tells how big the cluster was, so it is taken to have had its first known size.
  if (auto& event = *size; event && first_submit_ < event->start) {
    event->id = ++counters.last_event;
    event->end = std::exchange(event->start, first_submit_);
    event->reason = "Imported history";
    state_.batch.events.push_back(std::move(*event));
  }
  state_.batch.counters = counters;
  return {};
}

}  // namespace sluice::importer
