// The way from what is in force to a version. All that can fail is tried first, so that it is taken whole or not at
// all.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/state.h"
#include "model/account_requests.h"
#include "model/versions.h"

namespace sluice::core {

struct WantedReservation {
  EditReservation edit;
  std::vector<Membership> members;
  std::string line;   // Its settings, to tell whether they have changed.
  std::string place;  // For errors.
};

struct Goal {
  ClusterConfig files;
  std::string files_digest;
  std::vector<PlannedChange> file_changes;  // Those that the configuration does not show.
  const std::vector<AccountChange>* accounts = nullptr;
  const std::vector<AccountChange>* earlier_accounts = nullptr;
  std::optional<std::vector<WantedReservation>> reservations;
  std::vector<KeptReservation> earlier_reservations;
  bool prune = false;
};

// It is good only until the state next changes.
struct Transition {
  std::vector<PlannedChange> changes;
  std::vector<std::string> warnings;
  bool has_more_jobs = false;
  std::vector<KeptReservation> kept_reservations;

  bool reconfigures = false;
  ClusterConfig files;
  std::string files_digest;
  std::vector<Node*> overtaken;
  ChangeAccounts accounts;
  std::vector<Reservation> new_reservations;
  std::vector<std::string> removed_reservations;
};

// Changes nothing.
Result<Transition> plan_transition(State& state, const Actor& actor, Goal goal);
void make_transition(State& state, const Actor& actor, Transition transition);

// In declared_reservations.cpp. `trial` has the configuration and the accounts to come.
Result<> plan_reservations(State& trial, const Goal& goal, Transition& transition);
void make_reservations(State& state, const Actor& actor, Transition& transition);
// In affected_jobs.cpp.
void name_affected_jobs(State& state, Transition& transition);

}  // namespace sluice::core
