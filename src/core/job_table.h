// The jobs in the queue, and every index over them. All changes pass through here, which keeps the indexes true and
// notes what the store must be told.
#pragma once

#include <absl/container/btree_map.h>
#include <absl/container/btree_set.h>

#include <deque>
#include <functional>
#include <map>
#include <set>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "model/batch.h"
#include "model/job.h"
#include "model/step.h"

namespace sluice::core {

// What is known of a job without unpacking it.
struct JobSummary {
  JobKey key = JobKey::None;
  UserId uid = 0;
  std::uint32_t user_hash = 0;
  std::uint32_t name_hash = 0;
  JobState shown_state = JobState::Pending;
  bool finished = false;
  bool holds_nodes = false;
  bool is_batch = false;
};

inline std::uint32_t summary_hash(std::string_view text) { return std::hash<std::string_view>{}(text); }

// `record` is there for a job that JobTable has looked up in this turn. It is shared with listings and the store's
// thread, so a change copies it unless this is the only pointer.
struct Job : JobHandle {
  JobSummary summary;
  // The rest is derived, and worked out again after a restart.
  Instant wake_time = 0;
  Reason parked = Reason::None;  // What a pending job waits for; None if only for room.
  bool queued = false;           // The scheduler has it.
  bool unsaved = false;
  bool to_review = false;

  const JobRecord* operator->() const { return record.get(); }
  const JobRecord& operator*() const { return *record; }
};

// Counts are of tasks whose records are still in the queue.
struct Array {
  std::map<std::uint32_t, JobKey> by_task;  // Records of one task.
  std::set<JobKey> groups;                  // The other records.
  std::uint32_t present = 0;
  std::uint32_t unstarted = 0;
  std::uint32_t occupying = 0;
  std::uint32_t unfinished = 0;
  std::uint32_t unsuccessful = 0;
  // Under a throttle: the records that wait only for a turn, and those of them that have been given one.
  std::set<JobKey> ready;
  std::vector<JobKey> offered;
};

// In the place of a task index, for those who wait on something else than one task.
constexpr std::uint32_t kWholeJob = kUnlimited;
constexpr std::uint32_t kCorrespondingTask = kUnlimited - 1;

inline std::uint32_t task_count(const JobRecord& job) { return job.array ? job.array->tasks.size() : 1; }
inline bool holds_nodes(const JobRecord& job) { return is_active(job.state) || !job.completing.empty(); }

class JobTable {
 public:
  Job* find(JobKey key);
  Job* find(JobId id);
  Job* find(AttemptId attempt);
  Job& at(JobKey key);
  Array* find_array(JobId id);
  // The records that `ref` names, by key.
  std::vector<JobKey> resolve(const JobRef& ref);
  // All components by offset; for an ordinary job, just itself.
  std::vector<Job*> components(Job& job);
  // Most are packed: read their summaries, and look up those that matter.
  std::map<JobKey, Job>& all() { return jobs_; }
  std::unordered_map<JobId, Array>& arrays() { return arrays_; }
  // The records that stand for several tasks of an array.
  const std::set<JobKey>& groups() const { return groups_; }

  bool id_in_use(JobId id) const { return by_id_.contains(id) || arrays_.contains(id); }
  std::uint64_t tasks() const { return tasks_; }
  bool has_blob(const std::string& digest) const { return blob_users_.contains(digest); }
  // Pending jobs that depend on `id`, with a task index from `first` to `last`.
  std::vector<JobKey> dependents(JobId id, std::uint32_t first, std::uint32_t last) const;
  // Of the unfinished jobs with this one's owner and name: one that has started, else the earliest.
  JobKey first_namesake(const JobRecord& job) const;
  // Adds those with this name in any letter case, and now and then another. False if that makes more than `limit`.
  bool add_unfinished_named(std::string_view name, std::size_t limit, std::vector<JobKey>& keys) const;
  // Jobs that run in the reservation, or wait for it.
  std::vector<JobKey> in_reservation(const std::string& name) const;
  bool uses_reservation(const std::string& name) const { return by_reservation_.contains(name); }

  // Told of each record as it comes and goes; a change is both.
  std::function<void(const JobRecord& job, bool present)> observer;

  Job& add(JobRecord record);
  // From the store, so they need no saving.
  Result<> restore(std::vector<JobHandle> stored);
  template <class Edit>
  void change(Job& job, Edit edit) {
    index(*job, false);
    edit(writable(job));
    index(*job, true);
    summarise(job);
  }
  void remove(Job& job);
  // Adds the changes since the last call.
  void save_into(Batch& batch);
  // Packs some of the jobs that have not been looked up of late. No Job& from before may be used afterwards.
  void pack_idle();

 private:
  struct Namesake {
    std::size_t name_hash = 0;
    UserId owner = 0;
    bool pending = false;
    JobKey key = JobKey::None;
    auto operator<=>(const Namesake&) const = default;
  };

  Job*& recent(JobKey key) { return recent_[static_cast<std::size_t>(key) % recent_.size()]; }
  Job* look_up(JobKey key);
  Job& insert(JobHandle handle);
  Job& unpacked(Job& job);
  static void summarise(Job& job);
  JobRecord& writable(Job& job);
  void mark_unsaved(Job& job);
  void index(const JobRecord& job, bool present);
  void index_array(const JobRecord& job, bool present);

  std::map<JobKey, Job> jobs_;
  // An event looks its job up many times, and a walk through a big tree misses the cache at most levels.
  std::vector<Job*> recent_ = std::vector<Job*>(1 << 14);
  absl::btree_map<JobId, JobKey> by_id_;  // Trees, since no request may wait for a million to be rehashed.
  std::unordered_map<JobId, Array> arrays_;
  std::set<JobKey> groups_;
  absl::btree_set<std::tuple<JobId, std::uint32_t, JobKey>> dependents_;
  absl::btree_set<Namesake> namesakes_;
  std::vector<Namesake>* unsorted_namesakes_ = nullptr;  // During restore(): a tree fills fastest in order.
  absl::btree_map<std::string, std::size_t> blob_users_;
  std::map<std::string, absl::btree_set<JobKey>, std::less<>> by_reservation_;
  std::uint64_t tasks_ = 0;

  std::deque<JobKey> unpacked_;
  std::vector<JobKey> unsaved_;
  std::vector<JobKey> removed_;
  std::vector<std::string> released_blobs_;
};

}  // namespace sluice::core
