#include "controller/meters.h"

#include "base/time_units.h"
#include "controller/request_names.h"
#include "core/activity.h"
#include "core/advance.h"

namespace sluice::controller {
namespace {

// Further users count only towards the kinds of their requests.
constexpr std::size_t kMaxUsers = 8192;

std::int64_t microseconds_since(Meters::Clock::time_point start) {
  return std::chrono::duration_cast<std::chrono::microseconds>(Meters::Clock::now() - start).count();
}

Instant midnight_after(Instant now) { return (now / kDay + 1) * kDay; }

std::uint64_t records_in(const Batch& batch) {
  return batch.jobs.size() + batch.removed_jobs.size() + batch.history.size() + batch.steps.size() +
         batch.nodes.size() + batch.events.size() + batch.usage.size() + batch.accounts.size();
}

}  // namespace

Meters::Charge::Charge(Meters& meters, std::size_t kind, UserId user) : meters_(meters), kind_(kind), user_(user) {
  ++meters_.open_charges_;
}

Meters::Charge::~Charge() {
  if (--meters_.open_charges_ == 0) meters_.add(kind_, user_, {0, 0, std::uint64_t(microseconds_since(start_))});
}

Meters::Meters(Instant now) : next_midnight_(midnight_after(now)), kinds_(request_kinds()) {
  for (auto& period : periods_) period.since = now;
}

void Meters::add(std::size_t kind, UserId user, Tally more) {
  const auto add_to = [&](Tallies& tallies) {
    for (auto& tally : tallies) {
      tally = {tally.count + more.count, tally.limited + more.limited, tally.duration + more.duration};
    }
  };
  add_to(kinds_[kind]);
  if (users_.size() < kMaxUsers || users_.contains(user)) add_to(users_[user]);
}

void Meters::count_request(std::size_t kind, UserId user, bool limited) {
  add(kind, user, limited ? Tally{.limited = 1} : Tally{.count = 1});
}

bool Meters::run_cycle(core::State& state) {
  // A rebuild makes a new scheduler, which counts from 0.
  const auto before = state.config_outdated ? scheduler::Effort{} : state.scheduler->effort();
  const auto backfilled = state.activity->since_start.backfilled;
  const auto start = Clock::now();
  const bool has_more = core::advance(state);
  const auto after = state.scheduler->effort();
  const auto trials = after.trials - std::min(before.trials, after.trials);
  const auto planned = after.planned - std::min(before.planned, after.planned);
  if (trials + planned == 0) return has_more;
  const auto duration = microseconds_since(start);
  const auto add_to = [&](wire::Cycles& cycles) {
    ++cycles.count;
    cycles.unfinished += has_more ? 1 : 0;
    cycles.last_time = state.now;
    cycles.duration.add(duration);
    cycles.trials.add(trials);
    cycles.planned.add(planned);
    cycles.queued.add(after.queued);
    cycles.promises.add(after.promises);
  };
  for (auto& period : periods_) {
    add_to(period.cycles);
    if (planned != 0 || state.activity->since_start.backfilled != backfilled) add_to(period.backfill_cycles);
  }
  cycle_durations_.add(wire::kMicrosecondBounds, duration);
  return has_more;
}

void Meters::begin_commit(const Batch& batch) {
  orders_in_commit_ = std::exchange(orders_waiting_, 0);
  store_.records_in_commit = records_in(batch);
  commit_start_ = batch.empty() ? std::nullopt : std::optional(Clock::now());
}

void Meters::end_commit() {
  if (commit_start_) store_.commits.add(wire::kMicrosecondBounds, microseconds_since(*commit_start_));
  store_.records += std::exchange(store_.records_in_commit, 0);
  orders_in_commit_ = 0;
}

void Meters::reset(core::State& state, bool with_requests) {
  periods_[SinceReset] = {.since = with_requests ? state.now : midnight_after(state.now) - kDay};
  state.activity->since_reset = {};
  next_midnight_ = midnight_after(state.now);
  if (!with_requests) return;
  for (auto& tallies : kinds_) tallies[SinceReset] = {};
  for (auto& [user, tallies] : users_) tallies[SinceReset] = {};
}

wire::Period Meters::read(Span span, const core::Sight* sight) const {
  auto period = periods_[span];
  for (std::size_t kind = 0; kind < kinds_.size(); ++kind) {
    const auto [count, limited, duration] = kinds_[kind][span];
    if (count + limited == 0) continue;
    auto [id, name] = name_of_request(kind);
    period.kinds.push_back({id, std::move(name), count, limited, duration});
  }
  if (sight == nullptr) return period;
  for (const auto& [user, tallies] : users_) {
    const auto [count, limited, duration] = tallies[span];
    if (count + limited != 0 && sight->sees_requests_of(user))
      period.callers.push_back({user, "", count, limited, duration});
  }
  return period;
}

wire::Statistics Meters::read(const core::State& state, const core::Sight* sight) const {
  const auto& activity = *state.activity;
  const auto& jobs = activity.census.all().states;
  wire::Statistics statistics{.since_start = read(SinceStart, sight),
                              .since_reset = read(SinceReset, sight),
                              .pending_jobs = jobs[JobState::Pending] + jobs[JobState::Expediting] +
                                              jobs[JobState::SpecialExit] + jobs[JobState::ReservationDeleted],
                              .running_jobs = jobs[JobState::Running],
                              .cycle_durations = cycle_durations_,
                              .waiting_orders = orders_waiting_ + orders_in_commit_,
                              .notices = activity.journal.newest(),
                              .store = store_};
  statistics.since_start.jobs = activity.since_start;
  statistics.since_reset.jobs = activity.since_reset;
  return statistics;
}

}  // namespace sluice::controller
