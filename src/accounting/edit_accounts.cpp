#include <algorithm>

#include "accounting/selection.h"
#include "accounting/verbs.h"
#include "base/text.h"

namespace sluice::accounting {
namespace {

constexpr Action kClusterAdded{"Adding Cluster(s)", "Add Clusters"};
constexpr Action kClusterModified{"Modified clusters...", "Modify Clusters"};
constexpr Action kClusterDeleted{"Deleting clusters...", "Remove Clusters"};
constexpr Action kAdded{"Adding Account(s)", "Add Accounts"};
constexpr Action kModified{"Modified accounts...", "Modify Accounts"};

Result<> revise_cluster(Edit& edit, ClusterRecord cluster, const Assignments<ClusterRecord>& values,
                        const Action& action) {
  SLUICE_TRY(values.apply(edit, cluster));
  SLUICE_TRY(settle_federation(edit.directory, cluster));
  const bool differs = edit.save(cluster);
  edit.tell(action, {.text = cluster.name, .cluster = cluster.id}, differs);
  return {};
}

Result<> revise_account(Edit& edit, Account account, const Assignments<Account>& values, const Action& action) {
  SLUICE_TRY(values.apply(edit, account));
  const bool differs = edit.save(account);
  edit.tell(action, {.text = account.name, .account = account.name}, differs);
  return {};
}

ClusterId id_for_cluster(const Directory& directory, std::string_view name) {
  for (const auto& cluster : directory.clusters()) {
    if (cluster && cluster->name == name) return cluster->id;
  }
  return next_id(directory.clusters());
}

}  // namespace

Result<> add_clusters(Edit& edit) {
  SLUICE_TRY(edit.require(AdminLevel::Administrator));
  const auto& directory = edit.directory;
  Terms terms(*edit.change);
  const auto own = terms.take<ClusterRecord>();
  const auto limits = terms.take<Association>();
  SLUICE_TRY(terms.refuse_rest());
  const std::string root(kRootName);
  for (const auto& given : edit.change->where.names) {
    const auto name = checked_name("a cluster", given);
    if (!name) return fail(name.error());
    const auto* present = directory.find_cluster(*name);
    if (present != nullptr && !edit.updates()) continue;
    const auto cluster = present != nullptr ? *present : ClusterRecord{id_for_cluster(directory, *name), *name};
    SLUICE_TRY(revise_cluster(edit, cluster, own, present != nullptr ? kClusterModified : kClusterAdded));
    SLUICE_TRY(add_association(edit, {.cluster = cluster.id, .account = root}, limits));
    const auto top = directory.find_association(root, {}, {}, cluster.id)->id;
    SLUICE_TRY(add_association(edit, {.parent = top, .cluster = cluster.id, .account = root, .user = root}, {}));
  }
  return {};
}

Result<> modify_clusters(Edit& edit) {
  Terms terms(*edit.change);
  const auto own = terms.take<ClusterRecord>();
  const auto limits = terms.take<Association>();
  SLUICE_TRY(terms.refuse_rest());
  SLUICE_TRY(edit.require(own.empty() ? AdminLevel::Operator : AdminLevel::Administrator));
  const auto selected = select_clusters(edit.directory, edit.change->where);
  if (!selected) return fail(selected.error());
  for (const auto& top : selected->associations) {
    if (!own.empty()) SLUICE_TRY(revise_cluster(edit, *edit.directory.cluster(top->cluster), own, kClusterModified));
    SLUICE_TRY(revise_association(edit, *top, limits));
  }
  return {};
}

Result<> delete_clusters(Edit& edit) {
  SLUICE_TRY(edit.require(AdminLevel::Administrator));
  const auto& directory = edit.directory;
  const auto selected = select_clusters(directory, edit.change->where);
  if (!selected) return fail(selected.error());
  for (const auto& top : selected->associations) {
    const auto cluster = as_deleted(*directory.cluster(top->cluster));
    if (cluster.id == kOwnCluster) return fail(format("{} is this controller's own cluster.", cluster.name));
    SLUICE_TRY(revise_cluster(edit, cluster, {}, kClusterDeleted));
    for (const auto& wckey : directory.wckeys()) {
      if (wckey && wckey->cluster == cluster.id) edit.save(as_deleted(*wckey));
    }
    for (const auto& resource : directory.resources()) {
      if (!resource) continue;
      auto after = *resource;
      std::erase_if(after.shares, [&](const auto& share) { return share.cluster == cluster.id; });
      edit.save(std::move(after));
    }
  }
  return delete_associations(edit, selected->associations);
}

Result<> save_account(Edit& edit, std::string_view given, std::string_view parent, const Assignments<Account>& values) {
  const auto name = checked_name("an account", given);
  if (!name) return fail(name.error());
  if (const auto* present = edit.directory.find_account(*name)) {
    return edit.updates() ? revise_account(edit, *present, values, kModified) : Result<>();
  }
  const Account fresh{
      .name = *name, .description = *name, .organization = parent == kRootName ? *name : std::string(parent)};
  return revise_account(edit, fresh, values, kAdded);
}

Result<> add_accounts(Edit& edit) {
  const auto& directory = edit.directory;
  const auto& where = edit.change->where;
  Terms terms(*edit.change);
  const Term* parent_given = terms.take("Pa/rent");
  const auto own = terms.take<Account>();
  const auto limits = terms.take<Association>();
  SLUICE_TRY(terms.refuse_rest());
  const auto parent = parent_given != nullptr ? to_lower(parent_given->value) : std::string(kRootName);
  const auto clusters = clusters_named(directory, where.clusters);
  if (!clusters) return fail(clusters.error());
  std::vector<Association> tops;
  for (const auto cluster : *clusters) {
    const auto* top = directory.find_association(parent, {}, {}, cluster);
    if (top != nullptr) tops.push_back({.parent = top->id, .cluster = cluster});
  }
  if (tops.empty() || tops.size() < where.clusters.size()) {
    return fail(format("Parent account '{}' doesn't exist.", printable(parent)));
  }
  for (const auto& given : where.names) {
    SLUICE_TRY(save_account(edit, given, parent, own));
    for (auto wanted : tops) {
      wanted.account = to_lower(given);
      SLUICE_TRY(add_association(edit, std::move(wanted), limits));
    }
  }
  return {};
}

Result<> modify_accounts(Edit& edit) {
  Terms terms(*edit.change);
  const Term* parent = terms.take("Pa/rent");
  const Term* raw_usage = terms.take("Raw/Usage");
  const auto own = terms.take<Account>();
  const auto limits = terms.take<Association>();
  SLUICE_TRY(terms.refuse_rest());
  if (!own.empty()) SLUICE_TRY(edit.require(AdminLevel::Operator));
  const bool names_users = !edit.change->where.users.empty();
  if (names_users && parent != nullptr) return fail("Only an account has a parent.");
  const auto selected = select_accounts(edit.directory, edit.change->where);
  if (!selected) return fail(selected.error());
  for (const auto& account : selected->matching) {
    if (!own.empty()) SLUICE_TRY(revise_account(edit, *account, own, kModified));
  }
  for (const auto& association : selected->associations) {
    if (!association->user.empty() && !names_users) continue;
    SLUICE_TRY(revise_association(edit, *association, limits, parent, raw_usage));
  }
  return {};
}

Result<> delete_accounts(Edit& edit) {
  SLUICE_TRY(edit.require(AdminLevel::Operator));
  auto selected = select_accounts(edit.directory, edit.change->where);
  if (!selected) return fail(selected.error());
  auto& tops = selected->associations;
  if (std::ranges::any_of(tops, [](const auto& top) { return top->account == kRootName; })) {
    return fail("You are not allowed to remove the root account.");
  }
  std::set<std::string> accounts;
  for (const auto& account : selected->matching) accounts.insert(account->name);
  return delete_associations(edit, tops, std::move(accounts));
}

}  // namespace sluice::accounting
