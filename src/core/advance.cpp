#include "core/advance.h"

#include <algorithm>

#include "core/activity.h"
#include "core/attempts.h"
#include "core/care.h"
#include "core/completion_log.h"
#include "core/configure.h"
#include "core/federation.h"
#include "core/hooks.h"
#include "core/limits.h"
#include "core/nodes.h"
#include "core/power.h"
#include "core/preemption.h"
#include "core/reservations.h"
#include "core/review.h"
#include "core/triggers.h"
#include "core/usage.h"

namespace sluice::core {
namespace {

// In units of Scheduler::work(), about half a millisecond. More delays requests and launches; less costs more turns.
constexpr std::uint64_t kWorkPerSlice = 2048;
constexpr std::uint64_t kWorkPerStep = 8;
// With limits or fair share a review takes some 25 microseconds, and a request waits for several slices.
constexpr std::uint64_t kWorkPerAccountedReview = 64;
constexpr std::uint64_t kWorkPerOrder = 32;

template <class Timers>
Instant first_time(const Timers& timers) {
  return timers.empty() ? kForever : timers.begin()->first;
}

// Starts come last, so that every job that has become ready competes for the room.
bool take_step(State& state, bool may_start) {
  if (!state.to_review.empty()) {
    Job* job = state.jobs.find(state.to_review.front());
    state.to_review.pop_front();
    if (job != nullptr && job->to_review) review(state, *job);
  } else if (first_time(state.node_timers) <= state.now) {
    review_node(state, state.nodes[state.node_timers.begin()->second]);
  } else if (state.power && step_power(state)) {  // NOLINT(bugprone-branch-clone): the order is the priority
    return true;
  } else if (state.reservations.wake_time <= state.now) {
    review_reservations(state);
  } else if (state.hooks->trigger_time <= state.now) {
    review_triggers(state);
  } else if (first_time(state.job_timers) <= state.now) {
    review(state, state.jobs.at(state.job_timers.begin()->second));
  } else if (advance_care(state) || follow_limits(state)) {
    return true;
  } else if (const auto intervention = state.scheduler->next_intervention(state.now)) {
    intervene(state, *intervention);
  } else if (const auto start = may_start ? state.scheduler->next_start(state.now) : std::nullopt) {
    if (allow_start(state, *start) && (!state.power || afford_start(state, *start)) &&
        has_leave(state, start->components.front().key))
      start_job(state, *start);
  } else {
    return (may_start && offer_spare_job(state)) || (state.power && dispatch_power(state));
  }
  return true;
}

}  // namespace

bool advance(State& state) {
  if (state.config_outdated) rebuild(state);
  check_returning_nodes(state);
  const bool policy_lags = advance_policy(state);
  const auto work = [&] { return state.scheduler->work() + kWorkPerOrder * state.effects.orders.size(); };
  const auto limit = work() + kWorkPerSlice;
  const bool is_accounted = state.config->accounting.enforce_limits || state.config->priority.fair_share_weight != 0;
  for (std::uint64_t of_steps = 0; work() + of_steps < limit;) {
    of_steps += is_accounted && !state.to_review.empty() ? kWorkPerAccountedReview : kWorkPerStep;
    const bool may_start = !policy_lags && !is_paused(state.starting);
    if (take_step(state, may_start)) continue;
    return policy_lags || state.policy->next_to_review || (may_start && state.scheduler->has_work());
  }
  return true;
}

Instant next_wake_time(const State& state) {
  const auto for_policy =
      std::min({state.scheduler->next_wake_time(), state.returning_nodes.until, next_policy_time(state)});
  return std::min({first_time(state.job_timers), first_time(state.node_timers), next_care_time(state),
                   state.reservations.wake_time, state.hooks->trigger_time, for_policy,
                   state.power ? next_power_time(state) : kForever});
}

Batch take_batch(State& state) {
  flush_completions(state);
  state.jobs.save_into(state.batch);
  save_usage(state, state.batch);
  store_care(state);
  close_activity(state);
  return std::exchange(state.batch, {});
}

}  // namespace sluice::core
