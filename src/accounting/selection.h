// Which records a selection means. A condition on a key that the entity lacks is an error.
#pragma once

#include <string>
#include <vector>

#include "accounting/directory.h"
#include "base/error.h"
#include "model/account_requests.h"

namespace sluice::accounting {

template <class Record>
using Selected = Result<std::vector<Shared<Record>>>;

// For accounts, users and clusters: the records, and those of their associations that the selection allows.
template <class Record>
struct Owners {
  std::vector<Shared<Record>> records;
  std::vector<Shared<Association>> associations;
  // Where the selection says which associations it means, only the records that have such a one.
  std::vector<Shared<Record>> matching;
};

Selected<Association> select_associations(const Directory& directory, const AccountSelection& where);
Result<Owners<Account>> select_accounts(const Directory& directory, const AccountSelection& where);
Result<Owners<User>> select_users(const Directory& directory, const AccountSelection& where);
Result<Owners<ClusterRecord>> select_clusters(const Directory& directory, const AccountSelection& where);
Selected<Qos> select_qos(const Directory& directory, const AccountSelection& where);
Selected<Wckey> select_wckeys(const Directory& directory, const AccountSelection& where);
// Whatever clusters it names.
Selected<LicenseResource> select_resources(const Directory& directory, const AccountSelection& where);

// With what it inherits in the place of its own values.
Association with_inherited(const Directory& directory, const Association& association);
// The record that shows as `wanted`, with no more values of its own than `present` has, and those that differ.
Association without_inherited(const Directory& directory, const Association& present, Association wanted);
// Whether it is a user's, in that user's default account.
bool is_default(const Directory& directory, const Association& association);
// "/science/phys/0-alice/"
std::string lineage(const Directory& directory, const Association& association);
// It and all that are below it, parents first.
std::vector<AssociationId> subtree(const Directory& directory, AssociationId top);

}  // namespace sluice::accounting
