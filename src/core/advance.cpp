#include "core/advance.h"

#include <algorithm>

#include "core/attempts.h"
#include "core/configure.h"
#include "core/nodes.h"
#include "core/preemption.h"
#include "core/reservations.h"
#include "core/review.h"

namespace sluice::core {
namespace {

// In units of Scheduler::work(), about half a millisecond. More delays requests and launches; less costs more turns.
constexpr std::uint64_t kWorkPerSlice = 2048;
constexpr std::uint64_t kWorkPerStep = 8;
constexpr std::uint64_t kWorkPerOrder = 32;

template <class Timers>
Instant first_time(const Timers& timers) {
  return timers.empty() ? kForever : timers.begin()->first;
}

// Starts come last, so that every job that has become ready competes for the room.
bool take_step(State& state) {
  if (!state.to_review.empty()) {
    Job* job = state.jobs.find(state.to_review.front());
    state.to_review.pop_front();
    if (job != nullptr && job->to_review) review(state, *job);
  } else if (first_time(state.node_timers) <= state.now) {
    review_node(state, state.nodes[state.node_timers.begin()->second]);
  } else if (state.reservations.wake_time <= state.now) {
    review_reservations(state);
  } else if (first_time(state.job_timers) <= state.now) {
    review(state, state.jobs.at(state.job_timers.begin()->second));
  } else if (const auto intervention = state.scheduler->next_intervention(state.now)) {
    intervene(state, *intervention);
  } else if (const auto start = is_paused(state.starting) ? std::nullopt : state.scheduler->next_start(state.now)) {
    start_job(state, *start);
  } else {
    return false;
  }
  return true;
}

}  // namespace

bool advance(State& state) {
  if (state.config_outdated) rebuild(state);
  check_returning_nodes(state);
  const auto work = [&] { return state.scheduler->work() + kWorkPerOrder * state.effects.orders.size(); };
  const auto limit = work() + kWorkPerSlice;
  for (std::uint64_t steps = 0; work() + kWorkPerStep * steps < limit; ++steps) {
    if (!take_step(state)) return !is_paused(state.starting) && state.scheduler->has_work();
  }
  return true;
}

Instant next_wake_time(const State& state) {
  const auto for_policy = std::min(state.scheduler->next_wake_time(), state.returning_nodes.until);
  return std::min(
      {first_time(state.job_timers), first_time(state.node_timers), state.reservations.wake_time, for_policy});
}

Batch take_batch(State& state) {
  state.jobs.save_into(state.batch);
  return std::exchange(state.batch, {});
}

}  // namespace sluice::core
