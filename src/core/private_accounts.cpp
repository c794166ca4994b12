#include "core/private_accounts.h"

#include <set>

namespace sluice::core {
namespace {

void censor_names(const Sight& sight, Entity entity, AccountPage& page) {
  std::vector<std::string> names;
  std::vector<std::string> coordinators;
  for (std::size_t index = 0; index < page.selected_names.size(); ++index) {
    const auto& name = page.selected_names[index];
    if (entity == Entity::User ? !sight.sees_user(name) : !sight.sees_account(name)) continue;
    names.push_back(name);
    if (page.coordinators.empty()) continue;
    auto listed = split_copy(page.coordinators[index]);
    if (entity == Entity::Account)
      std::erase_if(listed, [&](const std::string& user) { return !sight.sees_user(user); });
    coordinators.push_back(join(listed));
  }
  page.selected_names = std::move(names);
  page.coordinators = std::move(coordinators);
}

}  // namespace

void censor(const Sight& sight, const accounting::Directory& directory, Entity entity, AccountPage& page) {
  if (!sight.hidden().users && !sight.hidden().accounts) return;
  censor_names(sight, entity, page);
  std::erase_if(page.selected_associations, [&](AssociationId id) { return !sight.sees(*directory.association(id)); });
  // An association comes with its user, and with those that it inherits from.
  std::set<AssociationId> needed;
  std::set<std::string_view> users;
  for (auto id : page.selected_associations) {
    users.insert(directory.association(id)->user);
    while (id != 0 && needed.insert(id).second) id = directory.association(id)->parent;
  }
  auto& records = page.records;
  std::erase_if(records.associations, [&](const auto& one) { return !needed.contains(one->id); });
  std::erase_if(records.users,
                [&](const auto& one) { return !sight.sees_user(one->name) && !users.contains(one->name); });
  std::erase_if(records.accounts, [&](const auto& one) { return !sight.sees_account(one->name); });
  std::erase_if(records.wckeys, [&](const auto& one) { return !sight.sees_user(one->user); });
  if (entity != Entity::Wckey) return;
  std::erase_if(page.selected_ids, [&](std::uint32_t id) { return !sight.sees_user(directory.wckeys()[id]->user); });
}

}  // namespace sluice::core
