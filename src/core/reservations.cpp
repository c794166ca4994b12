#include "core/reservations.h"

#include <algorithm>

#include "core/activity.h"
#include "core/attempts.h"
#include "core/control.h"
#include "core/events.h"
#include "core/job_hooks.h"
#include "core/reserved_nodes.h"
#include "core/review.h"
#include "core/steps.h"

namespace sluice::core {
namespace {

using enum ReservationFlag;

// When a reservation that found no substitute for a node looks again.
constexpr Seconds kSubstituteRetry = 10;

void publish(State& state) {
  auto& table = state.reservations;
  std::vector<Reservation> records;
  touch_reserved_nodes(state);
  table.by_node.assign(table.all.empty() ? 0 : state.nodes.size(), nullptr);
  for (const auto& [name, reserved] : table.all) {
    records.push_back(reserved.record);
    if (!reserved.active || !reserved.record.cores.empty()) continue;
    for (const auto node : reserved.nodes) {
      if (table.by_node[node] == nullptr || reserved.record.has(Maintenance)) table.by_node[node] = &reserved.record;
    }
  }
  touch_reserved_nodes(state);
  state.scheduler->set_reservations(records);
  note_reservations(state);
  if (!records.empty()) table.wake_time = state.now;
}

// Brings a running job's end forward.
void cut_short(State& state, Job& job, Instant end) {
  if (end >= job->end_time) return;
  state.jobs.change(job, [&](JobRecord& record) { record.end_time = end; });
  state.scheduler->occupy(*job);
  state.effects.orders.push_back({step_manager(state, *job), ReviseAttempt{job.record}});
  request_review(state, job);
}

void dismiss_running(State& state, Job& job, const Reservation& reservation) {
  if (reservation.has(Flex)) return;
  const auto end = reservation.period.end + state.config->reservation_overrun;
  if (end > state.now) return cut_short(state, job, end);
  end_job(state, job, {JobState::Timeout, Reason::TimeLimit, EndCause::TimeLimit});
}

void dismiss_pending(State& state, Job& job, const Reservation& reservation) {
  auto names = split_copy(job->spec->resources.reservation);
  std::erase(names, reservation.name);
  const bool holds = names.empty() && !reservation.has(NoHoldJobs);
  state.jobs.change(job, [&](JobRecord& record) {
    edit_spec(record, [&](JobSpec& spec) { spec.resources.reservation = join(names); });
    if (holds) record.lost_reservation = reservation.name;
  });
  if (holds && job->hold != Hold::Admin) set_hold(state, job, Hold::ReservationDeleted);
  request_review(state, job);
}

// Returns whether it has a further period.
bool close_period(State& state, Reserved& reserved) {
  auto& record = reserved.record;
  const auto next = period_after(record, std::max(state.now, record.period.end));
  record.period.end = std::min(record.period.end, state.now);
  for (const auto key : state.jobs.in_reservation(record.name)) {
    Job& job = state.jobs.at(key);
    if (is_active(job->state)) dismiss_running(state, job, record);
    if (job->state == JobState::Pending && !next) dismiss_pending(state, job, record);
  }
  state.note("reservation {} ended", record.name);
  on_reservation_ended(state, record.name);
  if (next) record.period = *next;
  return next.has_value();
}

// When its present period is over, by the clock or for want of jobs.
Instant closing_time(State& state, Reserved& reserved) {
  const auto& record = reserved.record;
  if (record.has(Floating)) return record.fixed_end ? record.period.end : kForever;
  if (!record.has(PurgeIdle) || !is_in_force(record, state.now) || state.jobs.uses_reservation(record.name)) {
    reserved.idle_since = 0;
    return record.period.end;
  }
  if (reserved.idle_since == 0) reserved.idle_since = state.now;
  return std::min(record.period.end, reserved.idle_since + record.purge_after);
}

// Jobs with --signal=R: give way, after their notice, once one of the reservation's own waits for room.
void evict_guests(State& state, const Reserved& reserved) {
  const auto& record = reserved.record;
  if (std::ranges::none_of(state.jobs.in_reservation(record.name),
                           [&](JobKey key) { return state.jobs.all().at(key).queued; })) {
    return;
  }
  for (const auto node : reserved.nodes) {
    for (const auto key : state.nodes[node].jobs) {
      Job& job = state.jobs.at(key);
      const auto& warning = job->spec->warning;
      if (is_active(job->state) && !job->preempted && warning.reservation && warning.before <= record.max_start_delay &&
          job->allocation.reservation != record.name) {
        const auto end = state.now + warning.before;
        state.jobs.change(job, [&](JobRecord& guest) { guest.preempted = Preempted{state.now, end}; });
        if (!job->warned) send_warning(state, job);
        cut_short(state, job, end);
        request_review(state, job);
      }
    }
  }
}

struct Tended {
  bool changed = false;
  bool over = false;
  Instant wake_time = kForever;
};

Tended tend(State& state, Reserved& reserved) {
  const auto& record = reserved.record;
  Tended tended;
  if (closing_time(state, reserved) <= state.now) {
    tended.changed = true;
    tended.over = !close_period(state, reserved);
    if (tended.over) return tended;
  }
  tended.wake_time = closing_time(state, reserved);
  if (!record.has(Floating) && record.period.begin > state.now) tended.wake_time = record.period.begin;
  const auto [swapped, wanting] = replace_nodes(state, reserved);
  if (wanting) tended.wake_time = std::min(tended.wake_time, state.now + kSubstituteRetry);
  if (reserved.active && record.max_start_delay > 0) evict_guests(state, reserved);
  const bool active = is_in_force(record, state.now);
  if (active && !reserved.active) state.note("reservation {} began", record.name);
  tended.changed = tended.changed || swapped || active != reserved.active;
  return tended;
}

// Any waiting job may be drawn into a magnetic reservation.
void review_all_pending(State& state) {
  for (auto& [key, job] : state.jobs.all()) {
    if (job.summary.shown_state == JobState::Pending) request_review(state, job);
  }
}

}  // namespace

void restore_reservations(State& state, StoredReservations stored) {
  state.reservations.made = stored.made;
  for (auto& record : stored.all) {
    auto& reserved = state.reservations.all[record.name];
    reserved.record = std::move(record);
  }
}

void rebuild_reservations(State& state) {
  for (auto& [name, reserved] : state.reservations.all) {
    follow_configuration(*state.config, reserved.record);
    reserved.nodes = nodes_of(*state.config, reserved.record);
    reserved.active = is_in_force(reserved.record, state.now);
  }
  publish(state);
}

void review_reservations(State& state) {
  auto& table = state.reservations;
  bool changed = false;
  table.wake_time = kForever;
  for (auto it = table.all.begin(); it != table.all.end();) {
    const auto tended = tend(state, it->second);
    changed = changed || tended.changed;
    table.wake_time = std::min(table.wake_time, tended.wake_time);
    if (tended.changed) reservation_changed(state, it->second);
    it = tended.over ? table.all.erase(it) : std::next(it);
  }
  if (changed) save_reservations(state);
}

void nudge_reservations(State& state) {
  auto& table = state.reservations;
  if (!table.all.empty()) table.wake_time = std::min(table.wake_time, state.now + 1);
}

void reservation_changed(State& state, Reserved& reserved) {
  reserved.nodes = nodes_of(*state.config, reserved.record);
  reserved.active = is_in_force(reserved.record, state.now);
  if (reserved.record.has(Magnetic)) return review_all_pending(state);
  for (const auto key : state.jobs.in_reservation(reserved.record.name)) {
    request_review(state, state.jobs.all().at(key));
  }
}

void save_reservations(State& state) {
  publish(state);
  auto& stored = state.batch.reservations = StoredReservations{.made = state.reservations.made};
  for (const auto& [name, reserved] : state.reservations.all) stored->all.push_back(reserved.record);
}

std::vector<ReservationView> list_reservations(const State& state) {
  std::vector<ReservationView> views;
  for (const auto& [name, reserved] : state.reservations.all) {
    auto& view = views.emplace_back(reserved.record, is_in_force(reserved.record, state.now), reserved.nodes.size());
    auto& record = view.reservation;
    record.members.clear();
    record.cores.clear();
    record.period = present_period(record, state.now);
    for (const auto node : reserved.nodes) {
      const auto& defined = state.config->nodes[node];
      const auto cores = reserved_cores(reserved.record, defined);
      view.cores += cores.size();
      view.cpus += std::uint64_t{cores.size()} * defined.cpus / cores_of(defined);
      // Listings number cores, not threads.
      if (!reserved.record.cores.empty()) record.cores.push_back({defined.name, cores});
    }
  }
  return views;
}

std::vector<LicenseView> list_licenses(const State& state) {
  std::vector<LicenseView> views;
  const auto& licenses = state.config->licenses;
  for (std::uint32_t index = 0; index < licenses.size(); ++index) {
    const auto& license = licenses[index];
    for (const auto& layer : license.layers) {
      auto& view =
          views.emplace_back(license.name, license.mode, layer.name, fold_nodes(*state.config, layer.nodes),
                             layer.count, state.scheduler->licenses_used(index, &layer - license.layers.data()));
      view.remote = license.remote;
      for (const auto& [name, reserved] : state.reservations.all) {
        if (reserved.active) view.reserved += reserved_count(reserved.record, license.name, layer.name);
      }
    }
  }
  return views;
}

}  // namespace sluice::core
