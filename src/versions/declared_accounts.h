// From the accounts that a version declares to a request, and from what that did to a plan.
#pragma once

#include <vector>

#include "accounting/directory.h"
#include "model/account_requests.h"
#include "model/versions.h"

namespace sluice::versions {

// It also clears the keys that only the `earlier` version gave. To `prune` is to clear all that are not given, and to
// delete the associations and QOS that are not declared.
ChangeAccounts request_for(const accounting::Directory& directory, const std::vector<AccountChange>& declared,
                           const std::vector<AccountChange>& earlier, bool prune);

// "physics", "physics/alice" or "physics/alice/gpu"
std::string name_of(const Association& association);
// `touched` has all that may differ.
void add_differences(const accounting::Directory& before, const accounting::Directory& after,
                     const AccountRecords& touched, std::vector<PlannedChange>& changes);

}  // namespace sluice::versions
