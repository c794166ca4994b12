// The accounts' records in memory. A change costs what it changes: inherited values are worked out when they are
// asked for, by walking up the tree. A pointer to a record lasts until that record changes.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "model/accounts.h"

namespace sluice::accounting {

template <class Record>
using ById = std::vector<Shared<Record>>;  // Null where an id is not in use, as 0 never is.
template <class Record>
using ByName = std::map<std::string, Shared<Record>, std::less<>>;

class Directory {
 public:
  // Rises with each change.
  std::uint64_t version() const { return version_; }

  // All records, the deleted ones too.
  const ById<ClusterRecord>& clusters() const { return clusters_; }
  const ById<Association>& associations() const { return associations_; }
  const ById<Qos>& all_qos() const { return qos_; }
  const ById<Wckey>& wckeys() const { return wckeys_; }
  const ById<LicenseResource>& resources() const { return resources_; }
  const ByName<Account>& accounts() const { return accounts_; }
  const ByName<User>& users() const { return users_; }

  // By id, deleted or not; null if there never was one.
  const ClusterRecord* cluster(ClusterId id) const { return at(clusters_, id); }
  const Association* association(AssociationId id) const { return at(associations_, id); }
  const Qos* qos(QosId id) const { return at(qos_, id); }

  // By name, in any case; null if there is none or it is deleted.
  const ClusterRecord* find_cluster(std::string_view name) const;
  const Account* find_account(std::string_view name) const;
  const User* find_user(std::string_view name) const;
  const Qos* find_qos(std::string_view name) const;
  const Wckey* find_wckey(std::string_view user, std::string_view name, ClusterId cluster = kOwnCluster) const;
  // Exactly that one; without a user, the account's own.
  const Association* find_association(std::string_view account, std::string_view user = {},
                                      std::string_view partition = {}, ClusterId cluster = kOwnCluster) const;
  // The one that a job is charged to: the user's for that partition, or else for any.
  const Association* association_for(std::string_view account, std::string_view user, std::string_view partition) const;
  // The id that goes with these names, deleted or not; 0 if they never had one.
  AssociationId id_of(const Association& names) const;
  QosId id_of(const Qos& name) const;
  std::uint32_t id_of(const Wckey& names) const;

  // These leave out deleted associations.
  const std::set<AssociationId>& children(AssociationId id) const;
  const std::set<AssociationId>& associations_of(std::string_view user) const;  // In all clusters.
  std::vector<const Wckey*> wckeys_of(std::string_view user) const;
  const Association* parent(const Association& child) const { return association(child.parent); }
  // Whether it is an association of `account`, or of an account below that.
  bool is_within(const Association& member, std::string_view account) const;
  // Whether the user is a coordinator of `account` or of one above it.
  bool coordinates(std::string_view user, std::string_view account, ClusterId cluster = kOwnCluster) const;

  // Whether anybody but root is an operator, administrator or coordinator.
  bool grants_rights() const { return grants_ != 0; }

  // Its own values, with the gaps filled from above. Limits::group is never inherited.
  Limits effective_limits(const Association& association) const;
  std::vector<QosId> effective_qos(const Association& association) const;  // Ascending.
  bool may_use(const Association& association, QosId qos) const;
  QosId effective_default_qos(const Association& association) const;  // 0 if none is set.
  std::uint32_t effective_priority(const Association& association) const;

  // Each adds the record, or replaces the one with its id or name. Nothing is checked.
  void put(Shared<ClusterRecord> record);
  void put(Shared<Qos> record);
  void put(Shared<Account> record);
  void put(Shared<User> record);
  void put(Shared<Association> record);
  void put(Shared<Wckey> record);
  void put(Shared<LicenseResource> record);
  void put_all(const AccountRecords& records);
  // Takes back the put() of a record that was new.
  void erase(const ClusterRecord& record);
  void erase(const Qos& record);
  void erase(const Account& record);
  void erase(const User& record);
  void erase(const Association& record);
  void erase(const Wckey& record);
  void erase(const LicenseResource& record);

 private:
  template <class Record>
  static const Record* at(const ById<Record>& table, std::uint32_t id) {
    return id < table.size() ? table[id].get() : nullptr;
  }
  void index(const Association& record, bool present);

  std::uint64_t version_ = 1;
  std::int64_t grants_ = 0;
  ById<ClusterRecord> clusters_;
  ById<Association> associations_;
  ById<Qos> qos_;
  ById<Wckey> wckeys_;
  ById<LicenseResource> resources_;
  ByName<Account> accounts_;
  ByName<User> users_;

  std::unordered_map<std::string, AssociationId> association_ids_;
  std::unordered_map<std::string, QosId> qos_ids_;
  std::map<std::string, std::uint32_t> wckey_ids_;  // A user's lie together.
  std::unordered_map<AssociationId, std::set<AssociationId>> children_;
  std::unordered_map<std::string, std::set<AssociationId>> by_user_;
};

// What a new cluster starts with: its own record, the QOS normal, and the account and the user root.
AccountRecords first_records(std::string_view cluster_name);

}  // namespace sluice::accounting
