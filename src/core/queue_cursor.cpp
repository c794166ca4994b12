#include "core/queue_cursor.h"

#include <algorithm>

namespace sluice::core {
namespace {

constexpr std::size_t kListedPerSlice = 32'768;

std::uint32_t bit_of(JobState state) { return 1U << (static_cast<unsigned>(state) % 32); }

// Nothing if the index of names cannot answer, or if a walk in slices would hold the controller up less.
std::optional<std::vector<JobKey>> keys_by_name(State& state, const JobFilter& filter) {
  using enum JobState;
  constexpr std::size_t kMostByName = 4096;
  constexpr JobState kUnfinished[] = {Pending,   Expediting, Configuring, Running,
                                      Suspended, Completing, SpecialExit, ReservationDeleted};
  const auto is_unfinished = [&](JobState one) { return std::ranges::count(kUnfinished, one) != 0; };
  if (filter.names.empty() || filter.states.empty() || !std::ranges::all_of(filter.states, is_unfinished)) return {};
  std::vector<JobKey> keys;
  for (const auto& name : filter.names) {
    if (!state.jobs.add_unfinished_named(name, kMostByName, keys)) return {};
  }
  return keys;
}

}  // namespace

Sieve::Sieve(const JobFilter& filter, UserId caller) {
  for (const auto state : filter.states) states_ |= bit_of(state);
  if (filter.mine) owner_ = caller;
  for (const auto& user : filter.users) {
    user_hashes_.push_back(summary_hash(user));
    if (const auto uid = parse_number<UserId>(user)) uids_.push_back(*uid);
  }
  for (const auto& name : filter.names) name_hashes_.push_back(summary_hash(to_lower(name)));
}

bool Sieve::may_pass(const JobSummary& job) const {
  const auto has = [](const auto& wanted, std::uint32_t value) { return std::ranges::count(wanted, value) != 0; };
  return (states_ == 0 || (states_ & bit_of(job.shown_state)) != 0) && owner_.value_or(job.uid) == job.uid &&
         (name_hashes_.empty() || has(name_hashes_, job.name_hash)) &&
         (user_hashes_.empty() || has(user_hashes_, job.user_hash) || has(uids_, job.uid));
}

QueueCursor::QueueCursor(State& state, const JobFilter& filter, UserId caller)
    : sieve_(filter, caller), by_id_(!filter.jobs.empty()), end_(static_cast<JobKey>(state.counters.next_key)) {
  if (by_id_) {
    for (auto& job : named_records(state, filter.jobs)) fixed_[job->key] = {job};
    return;
  }
  if (const auto keys = keys_by_name(state, filter)) {
    by_id_ = true;
    for (const auto key : *keys) fixed_[key] = JobHandle(state.jobs.all().at(key));
    return;
  }
  for (const auto key : state.jobs.groups()) {
    const Job& group = state.jobs.all().at(key);
    fixed_[key] = sieve_.may_pass(group.summary) ? JobHandle(group) : JobHandle{};
  }
}

void QueueCursor::start_after(JobKey key) {
  fixed_.erase(fixed_.begin(), fixed_.upper_bound(key));
  next_ = key >= end_ ? end_ : JobKey{static_cast<std::uint64_t>(key) + 1};
}

bool QueueCursor::next_slice(State& state, std::size_t limit, std::vector<JobHandle>& jobs) {
  auto& all = state.jobs.all();
  auto it = by_id_ ? all.end() : all.lower_bound(next_);
  for (std::size_t seen = 0; jobs.size() < limit && seen < kListedPerSlice; ++seen) {
    const JobKey live = it != all.end() ? std::min(it->first, end_) : end_;
    if (!fixed_.empty() && fixed_.begin()->first <= live) {
      auto fixed = fixed_.extract(fixed_.begin());
      if (fixed.mapped().record || fixed.mapped().packed) jobs.push_back(std::move(fixed.mapped()));
      if (fixed.key() == live) ++it;
    } else if (live == end_) {
      return false;
    } else {
      if (sieve_.may_pass(it->second.summary)) jobs.push_back(it->second);
      ++it;
    }
  }
  next_ = it != all.end() ? it->first : end_;
  return true;
}

std::vector<JobPtr> named_records(State& state, const std::vector<JobRef>& refs) {
  std::map<JobKey, std::vector<JobRef>> named;
  for (const auto& ref : refs) {
    for (const auto key : state.jobs.resolve(ref)) named[key].push_back(ref);
  }
  std::vector<JobPtr> jobs;
  jobs.reserve(named.size());
  for (const auto& [key, own_refs] : named) jobs.push_back(named_part(state.jobs.at(key).record, own_refs));
  return jobs;
}

JobPtr named_part(const JobPtr& job, const std::vector<JobRef>& refs) {
  if (refs.empty()) return job;
  IndexSet unnamed = job->array ? job->array->tasks : IndexSet{};
  bool named = false;
  for (const auto& ref : refs) {
    if (!names(ref, *job)) continue;
    if (ref.tasks.empty() || job->array->is_task) return job;
    named = true;
    unnamed = unnamed.difference(ref.tasks);
  }
  if (!named) return nullptr;
  auto part = std::make_shared<JobRecord>(*job);
  part->array->tasks = job->array->tasks.difference(unnamed);
  part->array->is_task = part->array->tasks.single();
  return part;
}

}  // namespace sluice::core
