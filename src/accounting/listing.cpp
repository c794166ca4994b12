#include "accounting/listing.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <unordered_map>

#include "accounting/selection.h"
#include "base/text.h"

namespace sluice::accounting {
namespace {

void add_associations(const Directory& directory, std::vector<Shared<Association>>& selected,
                      const ListAccounts& request, AccountPage& page) {
  if (request.only_defaults) std::erase_if(selected, [&](const auto& one) { return !is_default(directory, *one); });
  std::vector<bool> sent(selected.empty() ? 0 : directory.associations().size());
  for (const auto& association : selected) {
    page.selected_associations.push_back(association->id);
    for (auto id = association->id; id != 0 && !sent[id]; id = directory.association(id)->parent) {
      sent[id] = true;
      page.records.add(directory.associations()[id]);
    }
  }
}

template <class Record>
Result<> add_records(const Selected<Record>& selected, AccountPage& page) {
  if (!selected) return fail(selected.error());
  for (const auto& record : *selected) {
    if constexpr (requires { record->id; }) {
      page.selected_ids.push_back(record->id);
    } else {
      page.selected_names.push_back(record->name);
    }
    // All clusters and QOS are sent anyway.
    if constexpr (!std::is_same_v<Record, ClusterRecord> && !std::is_same_v<Record, Qos>) page.records.add(record);
  }
  return {};
}

template <class Record>
Result<> add_owners(const Directory& directory, Result<Owners<Record>> selected, const ListAccounts& request,
                    AccountPage& page) {
  if (!selected) return fail(selected.error());
  if (!request.with_associations && request.entity != Entity::Cluster)
    return add_records<Record>(selected->matching, page);
  add_associations(directory, selected->associations, request, page);
  return add_records<Record>(std::move(selected->records), page);
}

// The accounts that the user coordinates, with all that are below them.
std::set<std::string> coordinated_by(const Directory& directory, const User& user) {
  std::set<std::string> accounts(user.coordinates.begin(), user.coordinates.end());
  for (const auto id : directory.associations_of(user.name)) {
    const auto* account = directory.find_account(directory.association(id)->account);
    if (account->users_are_coordinators) accounts.insert(account->name);
  }
  for (const auto& name : std::set(accounts)) {
    const auto* top = directory.find_association(name);
    if (top == nullptr) continue;
    for (const auto id : subtree(directory, top->id)) accounts.insert(directory.association(id)->account);
  }
  return accounts;
}

void add_coordinators(const Directory& directory, Entity entity, AccountPage& page) {
  std::map<std::string, std::vector<std::string>> lists;
  for (const auto& [name, user] : directory.users()) {
    if (user->deleted) continue;
    // It tells which of them were appointed to that very account.
    if (entity == Entity::Account && !user->coordinates.empty()) page.records.add(user);
    for (const auto& account : coordinated_by(directory, *user)) {
      entity == Entity::User ? lists[name].push_back(account) : lists[account].push_back(name);
    }
  }
  for (const auto& name : page.selected_names) page.coordinators.push_back(join(lists[name]));
}

void add_wckeys(const Directory& directory, AccountPage& page) {
  for (const auto& name : page.selected_names) {
    for (const auto* wckey : directory.wckeys_of(name)) page.records.add(directory.wckeys()[wckey->id]);
  }
}

Result<> add_association_listing(const Directory& directory, const ListAccounts& request, AccountPage& page) {
  auto selected = select_associations(directory, request.where);
  if (!selected) return fail(selected.error());
  add_associations(directory, *selected, request, page);
  std::set<std::string_view> users;
  for (const auto& association : *selected) {
    users.insert(association->user);
    if (request.for_dump && association->user.empty()) page.records.add(directory.accounts().at(association->account));
  }
  for (const auto& wckey : directory.wckeys()) {
    if (request.for_dump && wckey) page.records.add(wckey);
  }
  for (const auto name : users) {
    if (const auto user = directory.users().find(name); user != directory.users().end()) page.records.add(user->second);
  }
  return {};
}

Result<> add_wckey_listing(const Directory& directory, const ListAccounts& request, AccountPage& page) {
  auto selected = select_wckeys(directory, request.where);
  if (selected && request.only_defaults) {
    std::erase_if(*selected, [&](const auto& wckey) {
      const User* user = directory.find_user(wckey->user);
      return user == nullptr || user->default_wckey != wckey->name;
    });
  }
  return add_records(selected, page);
}

Result<> add_selected(const Directory& directory, const ListAccounts& request, AccountPage& page) {
  const auto& where = request.where;
  switch (request.entity) {
    case Entity::Cluster: return add_owners(directory, select_clusters(directory, where), request, page);
    case Entity::Account: return add_owners(directory, select_accounts(directory, where), request, page);
    case Entity::User: return add_owners(directory, select_users(directory, where), request, page);
    case Entity::Association: return add_association_listing(directory, request, page);
    case Entity::Qos: return add_records(select_qos(directory, where), page);
    case Entity::Wckey: return add_wckey_listing(directory, request, page);
    case Entity::Resource: return add_records(select_resources(directory, where), page);
    case Entity::Federation: return {};  // The clusters' records have them.
    case Entity::Coordinator: break;
  }
  return fail(ErrorCode::NotSupported);
}

}  // namespace

Result<AccountPage> list(const Directory& directory, const ListAccounts& request) {
  AccountPage page;
  for (const auto& cluster : directory.clusters()) {
    if (cluster) page.records.add(cluster);
  }
  for (const auto& qos : directory.all_qos()) {
    if (qos) page.records.add(qos);
  }
  SLUICE_TRY(add_selected(directory, request, page));
  if (request.with_coordinators) add_coordinators(directory, request.entity, page);
  if (request.with_wckeys && request.entity == Entity::User) add_wckeys(directory, page);
  return page;
}

void sort_as_tree(const Directory& directory, std::vector<const Association*>& associations) {
  // By the path from the root, whose separators sort before any character of a name.
  std::unordered_map<AssociationId, std::string> paths;
  const auto path_of = [&](const auto& self, const Association& association) -> const std::string& {
    if (const auto known = paths.find(association.id); known != paths.end()) return known->second;
    const auto* parent = directory.parent(association);
    auto path = parent != nullptr ? self(self, *parent) : directory.cluster(association.cluster)->name;
    path +=
        association.user.empty() ? "\2" + association.account : "\1" + association.user + "\1" + association.partition;
    return paths[association.id] = std::move(path);
  };
  std::vector<std::pair<std::string_view, const Association*>> keyed;
  keyed.reserve(associations.size());
  for (const auto* association : associations) keyed.emplace_back(path_of(path_of, *association), association);
  std::ranges::sort(keyed);
  std::ranges::transform(keyed, associations.begin(), [](const auto& entry) { return entry.second; });
}

}  // namespace sluice::accounting
