// The directory of accounts as a part of the controller's state.
#pragma once

#include "core/state.h"
#include "model/account_requests.h"

namespace sluice::core {

// A new cluster gets its first records.
void restore_accounts(State& state, const AccountRecords& stored);
Result<AccountsChanged> change_accounts(State& state, const Actor& actor, const ChangeAccounts& request);
// Changes nothing. `touched` gets the records as they would be if that much were `tracked`.
Result<> try_accounts(State& state, const Actor& actor, ChangeAccounts request, const std::vector<Tres>& tracked,
                      AccountRecords& touched);
Result<AccountPage> list_accounts(const State& state, const Actor& actor, const ListAccounts& request);

// Gives the actor, whose name must be known, the rights that the directory grants.
void grant_rights(const State& state, Actor& actor);
// This cluster's share of each license resource.
void add_remote_licenses(const accounting::Directory& directory, ClusterConfig& config);

}  // namespace sluice::core
