#include "core/shared_accounts.h"

#include <algorithm>
#include <ranges>
#include <unordered_set>

#include "accounting/edit.h"
#include "core/accounts.h"
#include "core/configure.h"
#include "core/federation.h"
#include "core/usage.h"

namespace sluice::core {
namespace {

using Ids = std::unordered_map<std::uint32_t, std::uint32_t>;

std::uint32_t own_id(const Ids& ids, std::uint32_t id) {
  const auto found = ids.find(id);
  return found != ids.end() ? found->second : 0;
}

void translate(const Ids& ids, std::vector<QosId>& list) {
  for (auto& id : list) id = own_id(ids, id);
  std::erase(list, 0);
  std::ranges::sort(list);
}

template <class Record>
std::uint32_t id_where(const accounting::ById<Record>& table, auto is_meant) {
  const auto found = std::ranges::find_if(table, [&](const auto& record) { return record && is_meant(*record); });
  return found != table.end() ? (*found)->id : 0;
}

class Adoption {
 public:
  explicit Adoption(State& state) : state_(state), directory_(state.directory), ids_(*state.clusters) {}

  void take(const AccountRecords& records);
  void delete_the_rest();
  void keep(ClusterRecord record) { keep(directory_.clusters(), std::move(record)); }
  void take_effect();

 private:
  // All get their ids first, since they refer to each other. `id_by_name` gives 0 for a new one.
  template <class Record>
  void take(const std::vector<Shared<Record>>& records, const accounting::ById<Record>& table, Ids& ids,
            auto id_by_name, auto translate_rest) {
    auto next = accounting::next_id(table);
    for (const auto& record : records) {
      if (ids.contains(record->id)) continue;
      const auto known = id_by_name(*record);
      ids[record->id] = known != 0 ? known : next++;
    }
    for (const auto& record : records) {
      Record own = *record;
      own.id = ids.at(record->id);
      translate_rest(own);
      keep(table, std::move(own));
    }
  }

  template <class Record>
  void keep(const accounting::ById<Record>& table, Record record) {
    auto before = record.id < table.size() ? table[record.id] : nullptr;
    put(std::move(before), std::move(record));
  }
  template <class Record>
  void keep(const accounting::ByName<Record>& table, Record record) {
    const auto found = table.find(record.name);
    put(found != table.end() ? found->second : nullptr, std::move(record));
  }
  template <class Record>
  void put(Shared<Record> held, Record record) {
    if (!held || *held != record) {
      held = std::make_shared<const Record>(std::move(record));
      directory_.put(held);
      changed_.add(held);
    }
    kept_.insert(held);
  }

  State& state_;
  accounting::Directory& directory_;
  Clusters& ids_;
  AccountRecords changed_;
  std::unordered_set<std::shared_ptr<const void>> kept_;
};

void Adoption::take(const AccountRecords& records) {
  const auto in_own_cluster = [&](auto record) {
    record.cluster = own_id(ids_.cluster_ids, record.cluster);
    return record;
  };
  const auto id_in_own_cluster = [&](const auto& record) { return directory_.id_of(in_own_cluster(record)); };
  take(
      records.clusters, directory_.clusters(), ids_.cluster_ids,
      [&](const ClusterRecord& theirs) {
        return id_where(directory_.clusters(), [&](const auto& own) { return iequals(own.name, theirs.name); });
      },
      [](ClusterRecord& cluster) { cluster.deleted = cluster.deleted && cluster.id != kOwnCluster; });
  take(
      records.qos, directory_.all_qos(), ids_.qos_ids, [&](const Qos& qos) { return directory_.id_of(qos); },
      [&](Qos& qos) { translate(ids_.qos_ids, qos.preempts); });
  for (const auto& account : records.accounts) keep(directory_.accounts(), *account);
  for (const auto& user : records.users) keep(directory_.users(), *user);
  take(records.associations, directory_.associations(), ids_.association_ids, id_in_own_cluster,
       [&](Association& association) {
         association.cluster = own_id(ids_.cluster_ids, association.cluster);
         association.parent = own_id(ids_.association_ids, association.parent);
         association.default_qos = own_id(ids_.qos_ids, association.default_qos);
         translate(ids_.qos_ids, association.qos.added);
         translate(ids_.qos_ids, association.qos.removed);
       });
  take(records.wckeys, directory_.wckeys(), ids_.wckey_ids, id_in_own_cluster,
       [&](Wckey& wckey) { wckey = in_own_cluster(wckey); });
  take(
      records.resources, directory_.resources(), ids_.resource_ids,
      [&](const LicenseResource& theirs) {
        return id_where(directory_.resources(),
                        [&](const auto& own) { return license_name(own) == license_name(theirs); });
      },
      [&](LicenseResource& resource) {
        for (auto& share : resource.shares) share = in_own_cluster(share);
      });
}

void Adoption::delete_the_rest() {
  const auto all = all_accounts(state_);
  AccountRecords::each_list(
      [&](const auto& list) {
        for (const auto& record : list) {
          if (!record->deleted && !kept_.contains(record)) put(record, accounting::as_deleted(*record));
        }
      },
      all);
}

void Adoption::take_effect() {
  AccountRecords::each_list([](auto& all, const auto& more) { all.insert(all.end(), more.begin(), more.end()); },
                            state_.batch.accounts, changed_);
  follow_directory(state_, changed_);
  if (!changed_.resources.empty() || state_.config_outdated) rebuild(state_);
  if (!changed_.clusters.empty()) follow_federation(state_);
}

}  // namespace

AccountRecords all_accounts(const State& state) {
  const auto& directory = state.directory;
  AccountRecords all;
  const auto add = [&](auto&& records) {
    for (const auto& record : records) {
      if (record) all.add(record);
    }
  };
  add(directory.clusters());
  add(directory.all_qos());
  add(directory.accounts() | std::views::values);
  add(directory.users() | std::views::values);
  add(directory.associations());
  add(directory.wckeys());
  add(directory.resources());
  return all;
}

Result<> check_members_stay(const State& state, const AccountRecords& changed) {
  for (const auto& cluster : changed.clusters) {
    const auto* link = cluster->deleted ? state.clusters->find(cluster->name) : nullptr;
    if (link == nullptr || !link->shares_accounts) continue;
    return fail(format("{0} uses these accounts; first run 'sluice clusters remove {0}'.", cluster->name));
  }
  return {};
}

void share_changes(State& state, const AccountRecords& changed) {
  auto& clusters = *state.clusters;
  if (!changed.clusters.empty()) follow_federation(state);
  if (clusters.contacts.empty()) return;
  AccountRecords::each_list([](auto& all, const auto& more) { all.insert(all.end(), more.begin(), more.end()); },
                            clusters.unshared, changed);
  clusters.announce();
}

Result<> change_cluster(State& state, AccountChange::Verb verb, const std::string& name, std::vector<Term> set) {
  const Actor controller{.identity = {.user = std::string(kRootName)}, .admin = true};
  SLUICE_TRY(change_accounts(state, controller, {{{verb, Entity::Cluster, {.names = {name}}, std::move(set)}}}));
  return {};
}

void remove_from_federation(State& state, const std::string& name) {
  const auto* record = state.directory.find_cluster(name);
  if (record == nullptr || record->federation.empty()) return;
  const auto removed = change_cluster(state, AccountChange::Verb::Modify, name, {{.key = "Federation"}});
  state.note("cluster {} leaves its federation{}", name, removed ? "" : ", but " + describe(removed.error()));
}

void adopt_accounts(State& state, wire::SharedAccounts shared) {
  auto& clusters = *state.clusters;
  if (shared.is_whole) {
    for (auto* ids : {&clusters.cluster_ids, &clusters.qos_ids, &clusters.association_ids, &clusters.wckey_ids,
                      &clusters.resource_ids}) {
      ids->clear();
    }
    // A renamed record may have the names of a deleted one, and then it must have the last word.
    AccountRecords::each_list(
        [](auto& list) { std::ranges::stable_partition(list, [](const auto& record) { return record->deleted; }); },
        shared.records);
  }
  Adoption adoption(state);
  adoption.take(shared.records);
  if (shared.is_whole) adoption.delete_the_rest();
  adoption.take_effect();
}

void forget_federations(State& state) {
  Adoption adoption(state);
  for (const auto& record : all_accounts(state).clusters) {
    adoption.keep({record->id, record->name, record->deleted, record->classification, record->features});
  }
  adoption.take_effect();
}

}  // namespace sluice::core
