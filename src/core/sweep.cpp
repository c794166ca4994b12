#include "core/sweep.h"

#include <algorithm>

#include "core/identity.h"
#include "wire/packed_filter.h"

namespace sluice::core {
namespace {

constexpr std::size_t kJobsPerSlice = 1024;
// Keeps an answer within one message, however many jobs there are.
constexpr std::size_t kMaxOutcomes = 50'000;

constexpr std::size_t kSummariesPerSlice = 32'768;

// A user who names neither jobs nor users means their own, and a coordinator who names accounts, those.
JobFilter as_meant(JobFilter filter, const Actor& actor) {
  const bool names_own_accounts =
      !filter.accounts.empty() &&
      std::ranges::all_of(filter.accounts, [&](const auto& name) { return actor.coordinates(name); });
  filter.mine =
      filter.mine || (!actor.operates() && filter.jobs.empty() && filter.users.empty() && !names_own_accounts);
  return filter;
}

}  // namespace

Job& Sweep::Target::isolate(State& state) const {
  if (ref == nullptr || ref->tasks.empty() || !job->array) return job;
  return split_off(state, job, job->array->tasks.intersection(ref->tasks));
}

Sweep::Sweep(State& state, const Actor& actor, JobFilter filter, Action action)
    : filter_(std::make_unique<JobFilter>(as_meant(std::move(filter), actor))),
      caller_(actor.identity.uid),
      sight_(state, actor),
      action_(std::move(action)),
      starting_(state.starting),
      sieve_(*filter_, caller_),
      end_key_(static_cast<JobKey>(state.counters.next_key)) {}

bool Sweep::advance(State& state) {
  const bool done = filter_->jobs.empty() ? visit_queue(state) : visit_named(state);
  if (done) starting_.reset();
  return done;
}

bool Sweep::visit_named(State& state) {
  for (std::size_t steps = 0; steps < kJobsPerSlice; ++steps) {
    if (next_ < named_.size()) {
      visit(state, {named_[next_++], &filter_->jobs[next_ref_ - 1]});
      continue;
    }
    if (next_ref_ == filter_->jobs.size()) return true;
    const auto& ref = filter_->jobs[next_ref_++];
    named_ = state.jobs.resolve(ref);
    next_ = 0;
    if (named_.empty() && outcomes_.size() < kMaxOutcomes) {
      outcomes_.push_back({to_string(ref), Error{ErrorCode::InvalidJobId}});
    }
  }
  return false;
}

bool Sweep::visit_queue(State& state) {
  auto& jobs = state.jobs.all();
  auto it = jobs.lower_bound(next_key_);
  for (std::size_t seen = 0, visited = 0; it != jobs.end(); ++it, ++seen) {
    next_key_ = it->first;
    if (seen == kSummariesPerSlice || visited == kJobsPerSlice) return false;
    if (it->second.summary.finished || !sieve_.may_pass(it->second.summary)) continue;
    if (!wire::bytes_may_pass(*filter_, it->second)) continue;
    ++visited;
    // A record that is newer than the command counts only if it was split from an array that is older.
    const auto& array = state.jobs.at(it->first)->array;
    if ((array ? array->first_key : it->first) < end_key_) visit(state, {it->first, nullptr});
  }
  return true;
}

void Sweep::visit(State& state, const Entry& entry) {
  Job* job = state.jobs.find(entry.key);
  if (job == nullptr || !passes(*filter_, **job, caller_)) return;
  if (entry.ref != nullptr && !names(*entry.ref, **job)) return;
  if (!sight_.sees(**job)) {
    // It gets the answer that a job which does not exist would: once, and only if it was named.
    if (entry.ref == nullptr || outcomes_.size() >= kMaxOutcomes) return;
    outcomes_.push_back({to_string(*entry.ref), Error{ErrorCode::InvalidJobId}});
    next_ = named_.size();
    return;
  }
  // Of a whole array or heterogeneous job, a part that is over already is no cause for complaint.
  const bool one_of_many =
      entry.ref != nullptr && !entry.ref->tasks.single() && !entry.ref->het_offset &&
      ((*job)->array ? (*job)->array->id == entry.ref->id : (*job)->het && (*job)->id != entry.ref->id);
  const bool is_group = (*job)->array && !(*job)->array->is_task;
  const bool by_ref =
      entry.ref != nullptr && (!one_of_many || entry.ref->step || (is_group && !entry.ref->tasks.empty()));
  auto name = by_ref ? to_string(*entry.ref) : is_group ? std::to_string((*job)->array->id) : display_id(**job);
  const auto result = action_(state, {*job, entry.ref});
  const bool over =
      !result && (result.error().code == ErrorCode::AlreadyDone || result.error().code == ErrorCode::JobFinished);
  if ((over && (one_of_many || entry.ref == nullptr)) || outcomes_.size() >= kMaxOutcomes) return;
  if (!result) {
    outcomes_.push_back({std::move(name), result.error()});
  } else if (report_successes && outcomes_.size() < kMaxOutcomes / 2) {
    outcomes_.push_back({std::move(name)});
  }
}

}  // namespace sluice::core
