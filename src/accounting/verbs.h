// What each verb does to each entity. All read Edit::change. Those that add also serve Verb::Ensure.
#pragma once

#include <span>
#include <string_view>

#include "accounting/edit.h"

namespace sluice::accounting {

using Verb = Result<>(Edit&);

// In edit_accounts.cpp.
Verb add_clusters, modify_clusters, delete_clusters, add_accounts, modify_accounts, delete_accounts;
// In edit_users.cpp.
Verb add_users, modify_users, delete_users, add_coordinators, delete_coordinators, delete_wckeys;
// Deletes a user who has no association left; otherwise all that the record refers to must exist.
Result<> settle_user(Edit& edit, const User& user);
// In edit_qos.cpp.
Verb add_qos, modify_qos, delete_qos;
// In edit_resources.cpp.
Verb add_resources, modify_resources, delete_resources;

// In edit_associations.cpp.
Verb modify_associations;
// `wanted` has the names and the parent. If it is there already, only Verb::Ensure changes it.
Result<> add_association(Edit& edit, Association wanted, const Assignments<Association>& values);
Result<> revise_association(Edit& edit, const Association& before, const Assignments<Association>& values,
                            const Term* parent = nullptr, const Term* raw_usage = nullptr);
// With all that is below them, and the accounts that are then left without an association.
Result<> delete_associations(Edit& edit, std::span<const Shared<Association>> tops);
// Everybody in the tree must be allowed their default QOS.
Result<> check_default_qos(const Directory& directory, AssociationId top);
// "C = test       A = phys                 U = alice"
Subject subject_of(const Directory& directory, const Association& association);

}  // namespace sluice::accounting
