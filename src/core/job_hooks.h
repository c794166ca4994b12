// What the site has asked to happen at each moment of a job's life, and of a reservation's.
#pragma once

#include <string>

#include "core/state.h"

namespace sluice::core {

// The job has its nodes. Returns whether there is a PrologSlurmctld, which then opens Gate::Prolog.
bool start_controller_prolog(State& state, const JobRecord& job);
void on_launched(State& state, const JobRecord& job);
// The attempt is over and its nodes are clear, whether or not another follows.
void on_attempt_finished(State& state, const JobRecord& job);

void on_reservation_began(State& state, const std::string& name);
void on_reservation_ended(State& state, const std::string& name);

}  // namespace sluice::core
