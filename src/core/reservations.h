// A reservation's life: it begins, swaps nodes, makes way for its jobs, and ends or moves on to its next period.
#pragma once

#include "core/state.h"

namespace sluice::core {

void restore_reservations(State& state, StoredReservations stored);
// For a new scheduler, whose configuration may have other nodes.
void rebuild_reservations(State& state);
// Acts on any time that has come.
void review_reservations(State& state);
// After something that they may have to answer: a node left service, or one of their jobs changed.
void nudge_reservations(State& state);

// After a change to a record, and before save_reservations(). Its jobs are looked at again.
void reservation_changed(State& state, Reserved& reserved);
// Tells the scheduler and the store.
void save_reservations(State& state);

std::vector<ReservationView> list_reservations(const State& state);
std::vector<LicenseView> list_licenses(const State& state);

}  // namespace sluice::core
