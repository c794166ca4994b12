// What each verb does to each entity. All read Edit::change. Those that add also serve Verb::Ensure.
#pragma once

#include <set>
#include <span>
#include <string>
#include <string_view>

#include "accounting/edit.h"

namespace sluice::accounting {

using Verb = Result<>(Edit&);

// In edit_accounts.cpp.
Verb add_clusters, modify_clusters, delete_clusters, add_accounts, modify_accounts, delete_accounts;
// The record alone. A new one takes its organization from `parent`.
Result<> save_account(Edit& edit, std::string_view given, std::string_view parent, const Assignments<Account>& values);
// In edit_federations.cpp.
Verb add_federations, modify_federations, delete_federations;
// Gives a cluster that has changed its federation an index there.
Result<> settle_federation(const Directory& directory, ClusterRecord& cluster);
// In edit_users.cpp.
Verb add_users, modify_users, delete_users, add_coordinators, delete_coordinators;
// `before` is null for a new one.
Result<> save_user(Edit& edit, const User* before, const User& after);
Result<> rename_user(Edit& edit, const User& user, std::string_view given);
Result<> set_coordinator(Edit& edit, User user, const std::string& account, bool appoints);
// Deletes a user who has lost their last association; otherwise all that the record refers to must exist.
Result<> settle_user(Edit& edit, const User& user);
// In edit_wckeys.cpp.
Verb delete_wckeys;
Result<> add_wckey(Edit& edit, const std::string& user, std::string_view given, ClusterId cluster);
void delete_wckey(Edit& edit, const Wckey& wckey);
// In edit_puts.cpp. Each takes one record.
Verb put_account, put_user, put_association, put_wckey;
// In edit_qos.cpp.
Verb add_qos, modify_qos, delete_qos;
// In edit_resources.cpp.
Verb add_resources, modify_resources, delete_resources;

// In edit_associations.cpp.
Verb modify_associations, delete_selected_associations;
// `wanted` has the names and the parent. If it is there already, only Edit::updates() changes it.
Result<> add_association(Edit& edit, Association wanted, const Assignments<Association>& values);
Result<> revise_association(Edit& edit, const Association& before, const Assignments<Association>& values,
                            const Term* parent = nullptr, const Term* raw_usage = nullptr);
// With all that is below them, and their accounts and `accounts`, where those are left without an association.
Result<> delete_associations(Edit& edit, std::span<const Shared<Association>> tops,
                             std::set<std::string> accounts = {});
// Everybody in the tree must be allowed their default QOS.
Result<> check_default_qos(const Directory& directory, AssociationId top);
// "C = test       A = phys                 U = alice"
Subject subject_of(const Directory& directory, const Association& association);

}  // namespace sluice::accounting
