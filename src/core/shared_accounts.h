// One cluster, the home, keeps the accounts. Each member has a copy of them all under ids of its own, since its history
// and usage refer to those. Records are matched by their names.
#pragma once

#include "core/clusters.h"
#include "model/account_requests.h"

namespace sluice::core {

// At the home.
AccountRecords all_accounts(const State& state);
Result<> check_members_stay(const State& state, const AccountRecords& changed);
void share_changes(State& state, const AccountRecords& changed);
// As sacctmgr would, for the controller itself.
Result<> change_cluster(State& state, AccountChange::Verb verb, const std::string& name, std::vector<Term> set);
void remove_from_federation(State& state, const std::string& name);

// At a member.
void adopt_accounts(State& state, wire::SharedAccounts shared);
// It keeps the accounts when it leaves, but not the federations.
void forget_federations(State& state);

}  // namespace sluice::core
