// Verb::Put for the records that sacctmgr makes only together. So here an account or a user may lack an association.
#include <algorithm>

#include "accounting/selection.h"
#include "accounting/verbs.h"
#include "base/text.h"

namespace sluice::accounting {
namespace {

std::string first_of(const std::vector<std::string>& names) { return names.empty() ? "" : to_lower(names.front()); }

Result<ClusterId> cluster_meant(const Edit& edit) {
  const auto name = first_of(edit.change->where.clusters);
  const auto ids = name.empty() ? std::vector{kOwnCluster} : clusters_named(edit.directory, {name});
  return ids ? Result<ClusterId>(ids->front()) : fail(ids.error());
}

Result<User> user_called(const Edit& edit, std::string_view name) {
  const User* user = edit.directory.find_user(name);
  if (user == nullptr) return fail(format("You specified a non-existent user '{}'.", printable(name)));
  return *user;
}

Result<> appoint_only(Edit& edit, const std::string& account, const std::vector<std::string>& names) {
  for (const auto& [name, user] : edit.directory.users()) {
    if (user->deleted || !std::ranges::binary_search(user->coordinates, account)) continue;
    if (std::ranges::count(names, name) == 0) SLUICE_TRY(set_coordinator(edit, *user, account, false));
  }
  for (const auto& name : names) {
    const auto user = user_called(edit, name);
    SLUICE_TRY(user ? set_coordinator(edit, *user, account, true) : fail(user.error()));
  }
  return {};
}

// The names of the association that a change means, by its id if it names no account.
Result<Association> association_meant(const Edit& edit) {
  const auto& where = edit.change->where;
  if (first_of(where.accounts).empty()) {
    const auto* known = edit.directory.association(parse_number<AssociationId>(first_of(where.names)).value_or(0));
    if (known == nullptr || known->deleted)
      return fail("An association needs an account, or the id of one that exists.");
    return *known;
  }
  const auto cluster = cluster_meant(edit);
  if (!cluster) return fail(cluster.error());
  return Association{.cluster = *cluster,
                     .account = first_of(where.accounts),
                     .user = first_of(where.users),
                     .partition = first_of(where.partitions)};
}

// With its account or its user, if that is new too.
Result<> add_with_owner(Edit& edit, Association wanted, const Term* parent, const Assignments<Association>& values) {
  const auto& directory = edit.directory;
  const auto above = !wanted.user.empty() ? wanted.account : to_lower(parent != nullptr ? parent->value : kRootName);
  const auto* top = directory.find_association(above, {}, {}, wanted.cluster);
  if (top == nullptr) return fail(format("Account '{}' has no association in that cluster.", printable(above)));
  wanted.parent = top->id;
  if (!wanted.partition.empty()) {
    if (wanted.user.empty()) return fail("Only a user's association has a partition.");
    SLUICE_TRY(checked_name("a partition", wanted.partition));
  }
  if (wanted.user.empty()) {
    SLUICE_TRY(save_account(edit, wanted.account, above, {}));
  } else if (directory.find_user(wanted.user) == nullptr) {
    SLUICE_TRY(checked_name("a user", wanted.user));
    SLUICE_TRY(save_user(edit, nullptr, {.name = wanted.user}));
  }
  return add_association(edit, std::move(wanted), values);
}

Result<> make_default(Edit& edit, const Association& association) {
  if (association.user.empty()) return fail("Only a user's association can be a default.");
  const User before = *edit.directory.find_user(association.user);
  // It was the default already, and the user's own record in this request has named another.
  const auto earlier = edit.earlier_defaults.find(before.name);
  if (earlier != edit.earlier_defaults.end() && earlier->second == association.account) return {};
  if (before.default_account == association.account) return {};
  edit.earlier_defaults.emplace(before.name, before.default_account);
  User after = before;
  after.default_account = association.account;
  return save_user(edit, &before, after);
}

}  // namespace

Result<> put_account(Edit& edit) {
  SLUICE_TRY(edit.require(AdminLevel::Operator));
  Terms terms(*edit.change);
  const Term* coordinators = terms.take("Coordinators");
  const auto values = terms.take<Account>();
  SLUICE_TRY(terms.refuse_rest());
  const auto name = first_of(edit.change->where.names);
  SLUICE_TRY(save_account(edit, name, kRootName, values));
  return coordinators != nullptr ? appoint_only(edit, name, split_copy(to_lower(coordinators->value))) : Result<>();
}

Result<> put_user(Edit& edit) {
  Terms terms(*edit.change);
  const Term* old_name = terms.take("OldName");
  const auto values = terms.take<User>();
  SLUICE_TRY(terms.refuse_rest());
  const auto name = checked_name("a user", first_of(edit.change->where.names));
  if (!name) return fail(name.error());
  const auto& directory = edit.directory;
  if (*name != edit.context.user || directory.find_user(*name) == nullptr) {
    SLUICE_TRY(edit.require(AdminLevel::Operator));
  }
  if (old_name != nullptr && !iequals(old_name->value, *name)) {
    const auto old = user_called(edit, old_name->value);
    SLUICE_TRY(old ? rename_user(edit, *old, *name) : fail(old.error()));
  }
  const User* before = directory.find_user(*name);
  User after = before != nullptr ? *before : User{.name = *name};
  const auto earlier = after.default_account;
  SLUICE_TRY(values.apply(edit, after));
  if (after.default_account != earlier) edit.earlier_defaults.emplace(*name, earlier);
  SLUICE_TRY(save_user(edit, before, after));
  if (after.default_wckey.empty()) return {};
  const bool has_it = std::ranges::count(directory.wckeys_of(*name), after.default_wckey, &Wckey::name) != 0;
  return has_it ? Result<>() : add_wckey(edit, *name, after.default_wckey, kOwnCluster);
}

Result<> put_association(Edit& edit) {
  Terms terms(*edit.change);
  const Term* parent = terms.take("Parent");
  const bool as_default = terms.take("IsDefault") != nullptr;
  const auto values = terms.take<Association>();
  SLUICE_TRY(terms.refuse_rest());
  const auto wanted = association_meant(edit);
  if (!wanted) return fail(wanted.error());
  if (parent != nullptr && !wanted->user.empty()) {
    if (!iequals(parent->value, wanted->account)) return fail("Only an account has a parent.");
    parent = nullptr;
  }
  // Before anything tells a stranger what exists.
  if (wanted->user != edit.context.user) {
    const auto* known = edit.directory.find_association(wanted->account, {}, {}, wanted->cluster);
    const auto within = known != nullptr || parent == nullptr ? wanted->account : parent->value;
    SLUICE_TRY(edit.require_account(within, wanted->cluster));
  }
  const auto* present =
      edit.directory.find_association(wanted->account, wanted->user, wanted->partition, wanted->cluster);
  SLUICE_TRY(present != nullptr ? revise_association(edit, *present, values, parent)
                                : add_with_owner(edit, *wanted, parent, values));
  return as_default ? make_default(edit, *wanted) : Result<>();
}

Result<> put_wckey(Edit& edit) {
  SLUICE_TRY(Terms(*edit.change).refuse_rest());
  const auto& where = edit.change->where;
  if (first_of(where.users) != edit.context.user) SLUICE_TRY(edit.require(AdminLevel::Operator));
  const auto cluster = cluster_meant(edit);
  const auto user = user_called(edit, first_of(where.users));
  if (!cluster || !user) return fail(user ? cluster.error() : user.error());
  return add_wckey(edit, user->name, first_of(where.names), *cluster);
}

}  // namespace sluice::accounting
