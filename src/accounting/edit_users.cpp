#include <algorithm>
#include <set>

#include "accounting/selection.h"
#include "accounting/verbs.h"
#include "base/text.h"

namespace sluice::accounting {
namespace {

constexpr Action kAdded{"Adding User(s)", "Add Users"};
constexpr Action kModified{"Modified users...", "Modify Users"};
constexpr Action kDefaultReplaced{"Replacing default accounts that users are not in...", "Modify Users"};
constexpr Action kDeleted{"Deleting users...", "Remove Users"};
constexpr Action kAppointed{"Adding Coordinator User(s), also of all sub-accounts", "Add Account Coord"};
constexpr Action kDismissed{"Removed Coordinators (sub accounts not listed)...", "Remove Account Coords"};

// A coordinator who adds a user chooses the defaults; afterwards those are the user's and the operators' to change.
Result<> check_rights(const Edit& edit, const User* before, const User& after) {
  const auto level_before = before != nullptr ? before->level : AdminLevel::None;
  if (after.level != level_before) SLUICE_TRY(edit.require(AdminLevel::Administrator));
  const bool appoints = before != nullptr ? before->coordinates != after.coordinates : !after.coordinates.empty();
  if (appoints || (before != nullptr && after.name != edit.context.user)) return edit.require(AdminLevel::Operator);
  return {};
}

Result<> add_to_account(Edit& edit, const std::string& user, std::string_view account,
                        const std::vector<ClusterId>& clusters, const Assignments<Association>& limits) {
  const auto& where = edit.change->where;
  std::size_t found = 0;
  for (const auto cluster : clusters) {
    const auto* parent = edit.directory.find_association(account, {}, {}, cluster);
    if (parent == nullptr) continue;
    ++found;
    Association wanted{.parent = parent->id, .cluster = cluster, .account = parent->account, .user = user};
    if (where.partitions.empty()) SLUICE_TRY(add_association(edit, wanted, limits));
    for (const auto& given : where.partitions) {
      const auto partition = given.empty() ? given : checked_name("a partition", given);
      if (!partition) return fail(partition.error());
      wanted.partition = *partition;
      SLUICE_TRY(add_association(edit, wanted, limits));
    }
  }
  if (found != 0 && found >= where.clusters.size()) return {};
  return fail(format("This account '{}' doesn't exist.", printable(account)));
}

bool is_in(const Directory& directory, const std::string& user, const std::string& account) {
  const auto is_its = [&](AssociationId id) { return directory.association(id)->account == account; };
  return std::ranges::any_of(directory.associations_of(user), is_its);
}

// For a user who is not in their default account.
Result<> mend_default_account(Edit& edit, User user) {
  const auto& directory = edit.directory;
  const auto& associations = directory.associations_of(user.name);
  const auto first = associations.empty() ? "" : directory.association(*associations.begin())->account;
  const auto wanted = std::exchange(user.default_account, first);
  if (const auto earlier = edit.earlier_defaults.find(user.name); earlier != edit.earlier_defaults.end()) {
    if (is_in(directory, user.name, earlier->second)) user.default_account = earlier->second;
    edit.applied.answer.warnings.push_back(format(
        "The default account of {} was not changed to {}: the user has no association with it.", user.name, wanted));
  } else if (edit.ensures()) {
    // Slurm keeps, and dumps, a default account that the user has left.
    edit.tell(kDefaultReplaced,
              {.text = format("U = {:9} A = {} in the place of {}", user.name, first, wanted), .user = user.name});
  } else {
    return fail(format("User {} would have no association with their DefaultAccount, '{}'.", user.name, wanted));
  }
  edit.save(std::move(user));
  return {};
}

}  // namespace

Result<> save_user(Edit& edit, const User* before, const User& after) {
  SLUICE_TRY(check_rights(edit, before, after));
  edit.users_to_check[after.name] = edit.change->line;
  const auto& action = before != nullptr ? kModified : kAdded;
  edit.tell(action, {.text = after.name, .user = after.name}, edit.save(after));
  return {};
}

Result<> rename_user(Edit& edit, const User& user, std::string_view given) {
  SLUICE_TRY(edit.require(std::max(user.level, AdminLevel::Operator)));
  const auto& directory = edit.directory;
  const auto name = checked_name("a user", given);
  if (!name) return fail(name.error());
  if (user.name == kRootName) return fail("The user root keeps its name.");
  if (directory.find_user(*name) != nullptr) return fail(format("There is a user {} already.", *name));
  const auto transfer = [&](auto record) -> Result<> {
    record.user = *name;
    if (directory.id_of(record) != 0) return fail(format("A deleted user was called {}.", *name));
    edit.save(std::move(record));
    return {};
  };
  for (const auto id : std::set(directory.associations_of(user.name))) SLUICE_TRY(transfer(*directory.association(id)));
  for (const auto* wckey : directory.wckeys_of(user.name)) SLUICE_TRY(transfer(*wckey));
  User renamed = user;
  renamed.name = *name;
  edit.tell(kModified, {.text = format("{} is now {}", user.name, *name), .user = *name});
  edit.save(as_deleted(user));
  edit.save(std::move(renamed));
  return {};
}

Result<> set_coordinator(Edit& edit, User user, const std::string& account, bool appoints) {
  SLUICE_TRY(edit.require_account(account, kOwnCluster));
  std::erase(user.coordinates, account);
  if (appoints) user.coordinates.insert(std::ranges::lower_bound(user.coordinates, account), account);
  if (!edit.save(user)) return {};
  edit.tell(appoints ? kAppointed : kDismissed, {format("U = {:9} A = {}", user.name, account), account, user.name});
  return {};
}

Result<> add_users(Edit& edit) {
  const auto& directory = edit.directory;
  const auto& where = edit.change->where;
  Terms terms(*edit.change);
  const Term* wckeys_given = terms.take("W/CKeys");
  const auto own = terms.take<User>();
  const auto limits = terms.take<Association>();
  SLUICE_TRY(terms.refuse_rest());
  const auto clusters = clusters_named(directory, where.clusters);
  if (!clusters) return fail(clusters.error());
  User typed;
  SLUICE_TRY(own.apply(edit, typed));
  auto accounts = where.accounts;
  if (!typed.default_account.empty() && !edit.ensures()) accounts.push_back(typed.default_account);
  auto wckeys = split_copy(wckeys_given != nullptr ? std::string_view(wckeys_given->value) : "");
  if (!typed.default_wckey.empty()) wckeys.push_back(typed.default_wckey);

  for (const auto& given : where.names) {
    const auto name = checked_name("a user", given);
    if (!name) return fail(name.error());
    const User* present = directory.find_user(*name);
    if (accounts.empty() && (present == nullptr || wckeys.empty())) return fail("Need name of account to add user to.");
    User user = present != nullptr ? *present : User{.name = *name, .default_account = to_lower(accounts.front())};
    if (user.default_wckey.empty() && !wckeys.empty()) user.default_wckey = to_lower(wckeys.front());
    SLUICE_TRY(own.apply(edit, user));
    if (present == nullptr || user != *present) SLUICE_TRY(save_user(edit, present, user));
    for (const auto& account : accounts) SLUICE_TRY(add_to_account(edit, *name, account, *clusters, limits));
    for (const auto cluster : *clusters) {
      for (const auto& wckey : wckeys) SLUICE_TRY(add_wckey(edit, *name, wckey, cluster));
    }
  }
  return {};
}

Result<> modify_users(Edit& edit) {
  Terms terms(*edit.change);
  const Term* new_name = terms.take("New/Name");
  const Term* raw_usage = terms.take("Raw/Usage");
  const auto own = terms.take<User>();
  const auto limits = terms.take<Association>();
  SLUICE_TRY(terms.refuse_rest());
  const auto selected = select_users(edit.directory, edit.change->where);
  if (!selected) return fail(selected.error());
  const auto& users = selected->matching;
  if (new_name != nullptr && users.size() > 1) return fail("Only one user can be given a new name at a time.");
  for (const auto& association : selected->associations) {
    SLUICE_TRY(revise_association(edit, *association, limits, nullptr, raw_usage));
  }
  for (const auto& before : users) {
    User after = *before;
    SLUICE_TRY(own.apply(edit, after));
    if (!own.empty()) SLUICE_TRY(save_user(edit, before.get(), after));
    if (new_name == nullptr) continue;
    SLUICE_TRY(settle_user(edit, after));
    SLUICE_TRY(rename_user(edit, after, new_name->value));
  }
  return {};
}

Result<> delete_users(Edit& edit) {
  const auto selected = select_users(edit.directory, edit.change->where);
  if (!selected) return fail(selected.error());
  for (const auto& association : selected->associations) {
    if (association->user == kRootName && association->account == kRootName && association->partition.empty()) {
      return fail("You are not allowed to remove the user root from the root account.");
    }
  }
  for (const auto& user : selected->matching) {
    if (!edit.directory.associations_of(user->name).empty()) continue;
    SLUICE_TRY(edit.require(AdminLevel::Operator));
    edit.users_to_check.emplace(user->name, 0);
    edit.users_leaving.insert(user->name);
  }
  return delete_associations(edit, selected->associations);
}

Result<> settle_user(Edit& edit, const User& user) {
  const auto& directory = edit.directory;
  const auto& associations = directory.associations_of(user.name);
  if (associations.empty() && edit.users_leaving.contains(user.name)) {
    // Their rights go with the record, so it takes one who has those rights.
    SLUICE_TRY(edit.require(user.level));
    for (const auto* wckey : directory.wckeys_of(user.name)) delete_wckey(edit, *wckey);
    edit.tell(kDeleted, {.text = user.name, .user = user.name});
    edit.save(as_deleted(user));
    return {};
  }
  if (!user.default_wckey.empty() &&
      std::ranges::count(directory.wckeys_of(user.name), user.default_wckey, &Wckey::name) == 0) {
    return fail(format("User {} would not have the default wckey '{}'.", user.name, user.default_wckey));
  }
  for (const auto& account : user.coordinates) {
    if (directory.find_account(account) == nullptr) return fail(format("This account '{}' doesn't exist.", account));
  }
  const bool is_settled =
      associations.empty() ? user.default_account.empty() : is_in(directory, user.name, user.default_account);
  return is_settled ? Result<>() : mend_default_account(edit, user);
}

Result<> add_coordinators(Edit& edit) {
  SLUICE_TRY(Terms(*edit.change).refuse_rest());
  const auto& where = edit.change->where;
  if (where.accounts.empty()) return fail("You need to specify an account list here.");
  for (const auto& name : where.names) {
    for (const auto& given : where.accounts) {
      const User* user = edit.directory.find_user(name);
      const Account* account = edit.directory.find_account(given);
      if (user == nullptr) return fail(format("You specified a non-existent user '{}'.", printable(name)));
      if (account == nullptr) return fail(format("You specified a non-existent account '{}'.", printable(given)));
      SLUICE_TRY(set_coordinator(edit, *user, account->name, true));
    }
  }
  return {};
}

Result<> delete_coordinators(Edit& edit) {
  auto where = edit.change->where;
  const auto accounts = std::exchange(where.accounts, {});
  const auto selected = select_users(edit.directory, where);
  if (!selected) return fail(selected.error());
  for (const auto& user : selected->matching) {
    for (const auto& account : user->coordinates) {
      const auto is_it = [&](const auto& given) { return iequals(given, account); };
      if (!accounts.empty() && std::ranges::none_of(accounts, is_it)) continue;
      SLUICE_TRY(set_coordinator(edit, *edit.directory.find_user(user->name), account, false));
    }
  }
  return {};
}

}  // namespace sluice::accounting
