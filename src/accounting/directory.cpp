#include "accounting/directory.h"

#include <algorithm>
#include <initializer_list>
#include <memory>

#include "base/text.h"

namespace sluice::accounting {
namespace {

// No name holds a line break.
std::string key_of(std::initializer_list<std::string_view> names, ClusterId cluster) {
  std::string key;
  for (const auto name : names) key.append(name).push_back('\n');
  return to_lower(key) + std::to_string(cluster);
}

std::string key_of(const Association& names) {
  return key_of({names.account, names.user, names.partition}, names.cluster);
}

std::string key_of(const Wckey& names) { return key_of({names.user, names.name}, names.cluster); }

template <class Map>
const Map::mapped_type& look_up(const Map& map, const auto& key) {
  static const typename Map::mapped_type none{};
  const auto found = map.find(key);
  return found == map.end() ? none : found->second;
}

template <class Record>
const Record* unless_deleted(const Record* record) {
  return record != nullptr && !record->deleted ? record : nullptr;
}

template <class Record>
void place(ById<Record>& table, Shared<Record> record) {
  const std::size_t id = record->id;
  if (table.size() <= id) table.resize(id + 1);
  table[id] = std::move(record);
}

template <class Record>
void vacate(ById<Record>& table, std::uint32_t id) {
  table[id] = nullptr;
  while (!table.empty() && !table.back()) table.pop_back();
}

int grants(const Shared<Account>& account) { return account && !account->deleted && account->users_are_coordinators; }

int grants(const Shared<User>& user) {
  return user && !user->deleted && user->name != kRootName &&
         (user->level != AdminLevel::None || !user->coordinates.empty());
}

void inherit(std::optional<std::uint32_t>& own, const std::optional<std::uint32_t>& above) {
  if (!own) own = above;
}

void inherit(Limits& own, const Limits& above) {
  fill_gaps(own.job.tres, above.job.tres);
  fill_gaps(own.job.tres_per_node, above.job.tres_per_node);
  fill_gaps(own.job.tres_minutes, above.job.tres_minutes);
  inherit(own.job.wall_minutes, above.job.wall_minutes);
  fill_gaps(own.per_user.tres_run_minutes, above.per_user.tres_run_minutes);
  inherit(own.per_user.running_jobs, above.per_user.running_jobs);
  inherit(own.per_user.accruing_jobs, above.per_user.accruing_jobs);
  inherit(own.per_user.submitted_jobs, above.per_user.submitted_jobs);
  inherit(own.min_priority_threshold, above.min_priority_threshold);
}

}  // namespace

const ClusterRecord* Directory::find_cluster(std::string_view name) const {
  for (const auto& record : clusters_) {
    if (record && !record->deleted && iequals(record->name, name)) return record.get();
  }
  return nullptr;
}

const Account* Directory::find_account(std::string_view name) const {
  return unless_deleted(look_up(accounts_, to_lower(name)).get());
}

const User* Directory::find_user(std::string_view name) const {
  return unless_deleted(look_up(users_, to_lower(name)).get());
}

const Qos* Directory::find_qos(std::string_view name) const {
  return unless_deleted(qos(look_up(qos_ids_, to_lower(name))));
}

const Wckey* Directory::find_wckey(std::string_view user, std::string_view name, ClusterId cluster) const {
  return unless_deleted(at(wckeys_, look_up(wckey_ids_, key_of({user, name}, cluster))));
}

const Association* Directory::find_association(std::string_view account, std::string_view user,
                                               std::string_view partition, ClusterId cluster) const {
  return unless_deleted(association(look_up(association_ids_, key_of({account, user, partition}, cluster))));
}

const Association* Directory::association_for(std::string_view account, std::string_view user,
                                              std::string_view partition) const {
  if (user.empty()) return nullptr;
  const auto* exact = find_association(account, user, partition);
  return exact != nullptr ? exact : find_association(account, user);
}

AssociationId Directory::id_of(const Association& names) const { return look_up(association_ids_, key_of(names)); }
QosId Directory::id_of(const Qos& name) const { return look_up(qos_ids_, name.name); }
std::uint32_t Directory::id_of(const Wckey& names) const { return look_up(wckey_ids_, key_of(names)); }

const std::set<AssociationId>& Directory::children(AssociationId id) const { return look_up(children_, id); }

const std::set<AssociationId>& Directory::associations_of(std::string_view user) const {
  return look_up(by_user_, to_lower(user));
}

std::vector<const Wckey*> Directory::wckeys_of(std::string_view user) const {
  std::vector<const Wckey*> found;
  const auto prefix = to_lower(user) + '\n';
  for (auto at = wckey_ids_.lower_bound(prefix); at != wckey_ids_.end() && at->first.starts_with(prefix); ++at) {
    if (!wckeys_[at->second]->deleted) found.push_back(wckeys_[at->second].get());
  }
  return found;
}

bool Directory::is_within(const Association& member, std::string_view account) const {
  for (const auto* above = &member; above != nullptr; above = parent(*above)) {
    if (iequals(above->account, account)) return true;
  }
  return false;
}

bool Directory::coordinates(std::string_view user, std::string_view account, ClusterId cluster) const {
  const User* record = find_user(user);
  if (record == nullptr) return false;
  for (const auto* above = find_association(account, {}, {}, cluster); above != nullptr; above = parent(*above)) {
    if (std::ranges::binary_search(record->coordinates, above->account)) return true;
    const Account* owner = find_account(above->account);
    if (owner == nullptr || !owner->users_are_coordinators) continue;
    for (const auto id : associations_of(user)) {
      if (association(id)->parent == above->id) return true;
    }
  }
  return false;
}

Limits Directory::effective_limits(const Association& association) const {
  Limits limits = association.limits;
  for (const auto* above = parent(association); above != nullptr; above = parent(*above)) {
    inherit(limits, above->limits);
  }
  return limits;
}

std::vector<QosId> Directory::effective_qos(const Association& association) const {
  std::vector<QosId> list;
  for (const auto* above = &association; above != nullptr; above = above->qos.replaces ? nullptr : parent(*above)) {
    list.insert(list.end(), above->qos.added.begin(), above->qos.added.end());
  }
  std::ranges::sort(list);
  list.erase(std::ranges::unique(list).begin(), list.end());
  std::erase_if(list, [&](QosId id) { return !may_use(association, id); });
  return list;
}

bool Directory::may_use(const Association& association, QosId qos) const {
  for (const auto* above = &association; above != nullptr; above = parent(*above)) {
    if (std::ranges::binary_search(above->qos.added, qos)) return true;
    if (above->qos.replaces || std::ranges::binary_search(above->qos.removed, qos)) return false;
  }
  return false;
}

QosId Directory::effective_default_qos(const Association& association) const {
  for (const auto* above = &association; above != nullptr; above = parent(*above)) {
    if (above->default_qos != 0) return above->default_qos;
  }
  return 0;
}

std::uint32_t Directory::effective_priority(const Association& association) const {
  for (const auto* above = &association; above != nullptr; above = parent(*above)) {
    if (above->priority) return *above->priority;
  }
  return 0;
}

void Directory::index(const Association& record, bool present) {
  if (!present) {
    association_ids_.erase(key_of(record));
    children_[record.parent].erase(record.id);
    by_user_[record.user].erase(record.id);
    return;
  }
  association_ids_[key_of(record)] = record.id;
  if (record.deleted) return;
  children_[record.parent].insert(record.id);
  if (!record.user.empty()) by_user_[record.user].insert(record.id);
}

void Directory::put(Shared<ClusterRecord> record) {
  ++version_;
  place(clusters_, std::move(record));
}

void Directory::put(Shared<Qos> record) {
  ++version_;
  if (const auto* old = qos(record->id)) qos_ids_.erase(old->name);
  qos_ids_[record->name] = record->id;
  place(qos_, std::move(record));
}

void Directory::put(Shared<Account> record) {
  ++version_;
  auto& slot = accounts_[record->name];
  grants_ += grants(record) - grants(slot);
  slot = std::move(record);
}

void Directory::put(Shared<User> record) {
  ++version_;
  auto& slot = users_[record->name];
  grants_ += grants(record) - grants(slot);
  slot = std::move(record);
}

void Directory::put(Shared<Association> record) {
  ++version_;
  if (const auto* old = association(record->id)) index(*old, false);
  index(*record, true);
  place(associations_, std::move(record));
}

void Directory::put(Shared<Wckey> record) {
  ++version_;
  if (const auto* old = at(wckeys_, record->id)) wckey_ids_.erase(key_of(*old));
  wckey_ids_[key_of(*record)] = record->id;
  place(wckeys_, std::move(record));
}

void Directory::put(Shared<LicenseResource> record) {
  ++version_;
  place(resources_, std::move(record));
}

void Directory::put_all(const AccountRecords& records) {
  AccountRecords::each_list(
      [this](const auto& list) {
        for (const auto& record : list) put(record);
      },
      records);
}

void Directory::erase(const ClusterRecord& record) { vacate(clusters_, record.id); }
void Directory::erase(const Account& record) { grants_ -= grants(accounts_.extract(record.name).mapped()); }
void Directory::erase(const User& record) { grants_ -= grants(users_.extract(record.name).mapped()); }
void Directory::erase(const LicenseResource& record) { vacate(resources_, record.id); }

void Directory::erase(const Qos& record) {
  qos_ids_.erase(record.name);
  vacate(qos_, record.id);
}

void Directory::erase(const Association& record) {
  index(record, false);
  vacate(associations_, record.id);
}

void Directory::erase(const Wckey& record) {
  wckey_ids_.erase(key_of(record));
  vacate(wckeys_, record.id);
}

AccountRecords first_records(std::string_view cluster_name) {
  const std::string root(kRootName);
  const Association top{.id = kRootAssociation,
                        .cluster = kOwnCluster,
                        .account = root,
                        .qos = {.replaces = true, .added = {kNormalQos}}};
  const Association of_user{.id = top.id + 1, .parent = top.id, .cluster = kOwnCluster, .account = root, .user = root};
  return {
      .clusters = {std::make_shared<ClusterRecord>(kOwnCluster, to_lower(cluster_name))},
      .qos = {std::make_shared<Qos>(kNormalQos, "normal", false, "Normal QOS default")},
      .accounts = {std::make_shared<Account>(root, false, "default root account", root)},
      .users = {std::make_shared<User>(root, false, AdminLevel::Administrator, root)},
      .associations = {std::make_shared<Association>(top), std::make_shared<Association>(of_user)},
  };
}

}  // namespace sluice::accounting
