// Which jobs may run in which reservations.
#pragma once

#include "core/state.h"

namespace sluice::core {

// Whether the reservation's users and groups let the user in.
bool admits_user(const Reservation& reservation, const Actor& user);
// Whether the user could use it, with any of these accounts and QOS.
bool is_open_to(const Reservation& reservation, const Actor& user, const std::set<std::string, std::less<>>& accounts,
                const std::set<std::string, std::less<>>& qos);

// For a submission or an update: each reservation that the job names must exist and be open to it.
Result<> admit_to_reservations(State& state, const Actor& user, const JobSpec& spec);

// The reservations in which the job may run in a partition, the best first. An empty name stands for none.
std::vector<std::string_view> reservations_for(State& state, const Owner& owner, const JobSpec& spec,
                                               const PartitionConfig& partition);

// Holds a pending job that can no longer use any reservation that it names.
void hold_if_shut_out(State& state, Job& job);
// When the first of the job's reservations begins. 0 if it need not wait for that.
Instant reservation_opening(State& state, const JobRecord& job);

}  // namespace sluice::core
