#include "core/job_table.h"

#include <algorithm>
#include <stdexcept>

#include "base/text.h"
#include "wire/packed_job.h"

namespace sluice::core {
namespace {

// A queue of ordinary size is never packed. Each unpacked job costs about 2.5 KB, and unpacking one a few microseconds.
constexpr std::size_t kUnpackedJobs = 2048;
constexpr int kPackedPerTurn = 1024;

template <class Set, class Entry>
void set_membership(Set& set, const Entry& entry, bool present) {
  if (present) {
    set.insert(entry);
  } else {
    set.erase(entry);
  }
}

// Names that differ only in letter case lie together, since filters take them for one.
std::size_t name_hash(const JobRecord& job) {
  return std::size_t{summary_hash(to_lower(job.spec->name))} << 32 | summary_hash(job.spec->name);
}

void add_records_of_tasks(JobTable& table, const Array& array, const JobRef& ref, std::vector<JobKey>& keys) {
  const auto first = array.by_task.lower_bound(ref.tasks.empty() ? 0 : ref.tasks.front());
  const auto last = array.by_task.upper_bound(ref.tasks.empty() ? kUnlimited : ref.tasks.back());
  for (auto it = first; it != last; ++it) {
    if (ref.tasks.empty() || ref.tasks.contains(it->first)) keys.push_back(it->second);
  }
  for (const auto key : array.groups) {
    if (names(ref, *table.at(key))) keys.push_back(key);
  }
}

}  // namespace

Job* JobTable::look_up(JobKey key) {
  Job*& job = recent(key);
  if (job != nullptr && job->summary.key == key) return job;
  const auto found = jobs_.find(key);
  return found == jobs_.end() ? nullptr : job = &found->second;
}

Job* JobTable::find(JobKey key) {
  Job* job = look_up(key);
  return job == nullptr ? nullptr : &unpacked(*job);
}

Job& JobTable::at(JobKey key) {
  Job* job = find(key);
  if (job == nullptr) throw std::out_of_range("no job has this key");
  return *job;
}

Job* JobTable::find(JobId id) {
  const auto found = by_id_.find(id);
  return found == by_id_.end() ? nullptr : find(found->second);
}

Job* JobTable::find(AttemptId attempt) {
  Job* job = find(attempt.job);
  return job != nullptr && (*job)->attempt == attempt.number ? job : nullptr;
}

Array* JobTable::find_array(JobId id) {
  const auto found = arrays_.find(id);
  return found == arrays_.end() ? nullptr : &found->second;
}

std::vector<JobKey> JobTable::resolve(const JobRef& ref) {
  std::vector<JobKey> keys;
  if (const Array* array = find_array(ref.id)) {
    if (!ref.het_offset) add_records_of_tasks(*this, *array, ref, keys);
  } else if (Job* job = find(ref.id)) {
    for (const Job* component : components(*job)) {
      if (names(ref, **component)) keys.push_back((*component)->key);
    }
  }
  std::ranges::sort(keys);
  return keys;
}

std::vector<Job*> JobTable::components(Job& job) {
  if (!job->het) return {&job};
  std::vector<Job*> found;
  for (const JobId id : job->het->ids) {
    Job* component = find(id);
    if (component != nullptr && (*component)->het && (*component)->het->leader == job->het->leader) {
      found.push_back(component);
    }
  }
  return found;
}

std::vector<JobKey> JobTable::dependents(JobId id, std::uint32_t first, std::uint32_t last) const {
  std::vector<JobKey> keys;
  for (auto it = dependents_.lower_bound({id, first, JobKey::None});
       it != dependents_.end() && std::get<0>(*it) == id && std::get<1>(*it) <= last; ++it) {
    keys.push_back(std::get<2>(*it));
  }
  return keys;
}

JobKey JobTable::first_namesake(const JobRecord& job) const {
  const auto hash = name_hash(job);
  const auto first = namesakes_.lower_bound({hash, job.owner.uid});
  return first != namesakes_.end() && first->name_hash == hash && first->owner == job.owner.uid ? first->key
                                                                                                : JobKey::None;
}

bool JobTable::add_unfinished_named(std::string_view name, std::size_t limit, std::vector<JobKey>& keys) const {
  const std::size_t folded = summary_hash(to_lower(name));
  for (auto it = namesakes_.lower_bound({folded << 32}); it != namesakes_.end() && it->name_hash >> 32 == folded;
       ++it) {
    if (keys.size() == limit) return false;
    keys.push_back(it->key);
  }
  return true;
}

std::vector<JobKey> JobTable::in_reservation(const std::string& name) const {
  const auto found = by_reservation_.find(name);
  return found == by_reservation_.end() ? std::vector<JobKey>{}
                                        : std::vector(found->second.begin(), found->second.end());
}

Job& JobTable::insert(JobHandle handle) {
  const auto key = handle.record->key;
  Job& job = jobs_.emplace_hint(jobs_.end(), key, Job{std::move(handle)})->second;
  summarise(job);
  recent(key) = &job;
  by_id_.insert_or_assign(by_id_.end(), job->id, key);
  for (const auto* digest : {&job->script_digest, &job->environment_digest}) {
    if (!digest->empty()) ++blob_users_[*digest];
  }
  index(*job, true);
  return job;
}

Result<> JobTable::restore(std::vector<JobHandle> stored) {
  std::vector<Namesake> namesakes;
  for (auto& handle : stored) {
    auto record = wire::try_unpack(handle);
    if (!record) return fail("a stored job cannot be read: " + record.error().detail);
    handle.record = std::move(*record);
    unsorted_namesakes_ = &namesakes;
    Job& job = insert(std::move(handle));
    unsorted_namesakes_ = nullptr;
    if (job.packed) job.record.reset();
  }
  std::ranges::sort(namesakes);
  namesakes_.insert(namesakes.begin(), namesakes.end());
  return {};
}

Job& JobTable::add(JobRecord record) {
  Job& job = insert({std::make_shared<JobRecord>(std::move(record))});
  unpacked_.push_back(job->key);
  mark_unsaved(job);
  return job;
}

Job& JobTable::unpacked(Job& job) {
  if (!job.record) {
    job.record = wire::unpack(job);
    unpacked_.push_back(job->key);
  }
  return job;
}

void JobTable::pack_idle() {
  for (int count = 0; count < kPackedPerTurn && unpacked_.size() > kUnpackedJobs; ++count, unpacked_.pop_front()) {
    Job* found = look_up(unpacked_.front());
    if (found == nullptr) continue;
    Job& job = *found;
    if (job.unsaved) return;
    if (!job.packed) job.packed = wire::pack(*job);
    if (job.packed) job.record.reset();
  }
}

void JobTable::summarise(Job& job) {
  job.summary = {.key = job->key,
                 .uid = job->owner.uid,
                 .user_hash = summary_hash(job->owner.user),
                 .name_hash = summary_hash(to_lower(job->spec->name)),
                 .shown_state = shown_state(*job),
                 .finished = is_finished(*job),
                 .holds_nodes = holds_nodes(*job),
                 .is_batch = job->spec->kind == JobKind::Batch};
}

void JobTable::remove(Job& job) {
  const JobPtr record = job.record;
  index(*record, false);
  if (record->array && arrays_.at(record->array->id).present == 0) arrays_.erase(record->array->id);
  for (const auto* digest : {&record->script_digest, &record->environment_digest}) {
    if (digest->empty() || --blob_users_.at(*digest) != 0) continue;
    blob_users_.erase(*digest);
    released_blobs_.push_back(*digest);
  }
  by_id_.erase(record->id);
  removed_.push_back(record->key);
  recent(record->key) = nullptr;
  jobs_.erase(record->key);
}

void JobTable::save_into(Batch& batch) {
  for (const auto key : std::exchange(unsaved_, {})) {
    if (Job* job = find(key)) {
      job->unsaved = false;
      batch.jobs.push_back(job->record);
    }
  }
  batch.removed_jobs = std::exchange(removed_, {});
  for (auto& digest : std::exchange(released_blobs_, {})) {
    if (!has_blob(digest)) batch.unused_blobs.push_back(std::move(digest));
  }
}

JobRecord& JobTable::writable(Job& job) {
  mark_unsaved(job);
  job.packed.reset();
  if (job.record.use_count() > 1) job.record = std::make_shared<JobRecord>(*job.record);
  // Another thread may only just have let go of it. Dropping a copy orders us after that, and TSan knows no fences.
  JobPtr(job.record).reset();
  return const_cast<JobRecord&>(*job.record);
}

void JobTable::mark_unsaved(Job& job) {
  if (!std::exchange(job.unsaved, true)) unsaved_.push_back(job->key);
}

void JobTable::index(const JobRecord& job, bool present) {
  tasks_ = present ? tasks_ + task_count(job) : tasks_ - task_count(job);
  if (job.array) index_array(job, present);
  if (observer) observer(job, present);
  if (is_finished(job)) return;
  for (const auto name : split(is_over(job.state) ? std::string_view() : reservation_of(job))) {
    const auto users = by_reservation_.try_emplace(std::string(name)).first;
    set_membership(users->second, job.key, present);
    if (users->second.empty()) by_reservation_.erase(users);
  }
  const bool pending = job.state == JobState::Pending;
  const Namesake namesake{name_hash(job), job.owner.uid, pending, job.key};
  unsorted_namesakes_ != nullptr ? unsorted_namesakes_->push_back(namesake)
                                 : set_membership(namesakes_, namesake, present);
  if (!pending) return;
  for (const auto& term : job.dependencies.terms) {
    if (term.failed || term.kind == DependencyKind::Singleton) continue;
    set_membership(dependents_, std::tuple(term.job, term.task.value_or(kWholeJob), job.key), present);
    if (term.kind == DependencyKind::AfterCorresponding && job.array && !term.task) {
      set_membership(dependents_, std::tuple(term.job, kCorrespondingTask, job.key), present);
    }
  }
}

void JobTable::index_array(const JobRecord& job, bool present) {
  Array& array = arrays_[job.array->id];
  if (!job.array->is_task) {
    set_membership(array.groups, job.key, present);
    set_membership(groups_, job.key, present);
  } else if (present) {
    array.by_task[job.array->tasks.front()] = job.key;
  } else {
    array.by_task.erase(job.array->tasks.front());
  }
  const auto tally = [&, count = task_count(job)](std::uint32_t& total, bool applies) {
    if (applies) total = present ? total + count : total - count;
  };
  tally(array.present, true);
  tally(array.unstarted, job.state == JobState::Pending && job.attempt == 0);
  tally(array.occupying, holds_nodes(job));
  tally(array.unfinished, !is_finished(job));
  tally(array.unsuccessful, is_finished(job) && job.state != JobState::Completed);
}

}  // namespace sluice::core
