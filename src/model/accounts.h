// The records that sacctmgr keeps. Names are in lower case. A deleted record stays, marked, since history refers to
// it; adding it again revives it under the same id.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/ids.h"
#include "model/account_limits.h"
#include "model/preemption.h"

namespace sluice {

using ClusterId = std::uint32_t;
constexpr ClusterId kOwnCluster = 1;           // The others are only records: this controller runs no job of theirs.
constexpr AssociationId kRootAssociation = 1;  // Of the own cluster.
constexpr QosId kNormalQos = 1;
constexpr std::string_view kRootName = "root";
constexpr std::uint32_t kParentShares = 0x7fffffff;  // Fairshare=parent

enum class FederationState : std::uint8_t { Active, Inactive, Drain, DrainAndRemove };

struct ClusterRecord {
  ClusterId id = 0;
  std::string name;
  bool deleted = false;
  std::string classification;
  std::vector<std::string> features;
  std::string federation;
  std::uint32_t federation_index = 0;  // The top bits of its job ids; 0 outside a federation.
  FederationState federation_state = FederationState::Active;
  std::vector<std::string> federations;  // Those that were defined here, with or without members. Ascending.
  bool operator==(const ClusterRecord&) const = default;
};

struct Account {
  std::string name;
  bool deleted = false;
  std::string description;
  std::string organization;
  bool users_are_coordinators = false;
  bool operator==(const Account&) const = default;
};

enum class AdminLevel : std::uint8_t { None, Operator, Administrator };

struct User {
  std::string name;
  bool deleted = false;
  AdminLevel level = AdminLevel::None;
  std::string default_account;
  std::string default_wckey;
  std::vector<std::string> coordinates;  // Accounts, ascending; those below them come with them.
  bool operator==(const User&) const = default;
};

// An association's own part in its list of QOS. Each list ascends.
struct QosGrants {
  bool replaces = false;  // Nothing is inherited.
  std::vector<QosId> added;
  std::vector<QosId> removed;
  bool operator==(const QosGrants&) const = default;
};

// A node of a cluster's tree: an account, or as a leaf, a user in an account, perhaps for one partition only.
struct Association {
  AssociationId id = 0;
  AssociationId parent = 0;  // 0 for a cluster's root.
  ClusterId cluster = 0;
  std::string account;
  std::string user;
  std::string partition;
  bool deleted = false;
  std::uint32_t shares = 1;
  // Its own values: accounting::Directory works out what it inherits.
  std::optional<std::uint32_t> priority;
  QosId default_qos = 0;
  QosGrants qos;
  Limits limits;
  std::string comment;
  bool operator==(const Association&) const = default;
};

enum class QosFlag : std::uint8_t {
  DenyOnLimit,
  EnforceUsageThreshold,
  NoDecay,
  NoReserve,
  OverPartQos,
  PartitionMaxNodes,
  PartitionMinNodes,
  PartitionTimeLimit,
  Relative,
  RequiresReservation,
  UsageFactorSafe,
};

struct Qos {
  QosId id = 0;
  std::string name;
  bool deleted = false;
  std::string description;
  std::uint32_t flags = 0;  // A bit for each QosFlag.
  std::uint32_t priority = 0;
  Limits limits;
  Quota per_account;
  std::vector<QosId> preempts;                  // Ascending.
  std::optional<PreemptAction> preempt_action;  // Unset: the cluster's.
  bool preempts_within = false;                 // PreemptMode=WITHIN
  std::optional<Seconds> preempt_exempt_time;
  Seconds grace_time = 0;
  double usage_factor = 1;
  std::optional<double> usage_threshold;
  std::optional<double> limit_factor;

  bool has(QosFlag flag) const { return (flags >> static_cast<unsigned>(flag) & 1U) != 0; }
  bool operator==(const Qos&) const = default;
};

struct Wckey {
  std::uint32_t id = 0;
  ClusterId cluster = 0;
  std::string user;
  std::string name;
  bool deleted = false;
  bool operator==(const Wckey&) const = default;
};

struct ResourceShare {
  ClusterId cluster = 0;
  std::uint32_t allowed = 0;  // A percentage, unless the resource is `absolute`.
  bool operator==(const ResourceShare&) const = default;
};

// Licenses that a server hands out. Jobs ask for the own cluster's share as NAME@SERVER.
struct LicenseResource {
  std::uint32_t id = 0;
  std::string name;
  std::string server;
  bool deleted = false;
  std::string description;
  std::string server_type;
  std::uint32_t count = 0;
  bool absolute = false;
  std::vector<ResourceShare> shares;
  bool operator==(const LicenseResource&) const = default;
};

inline std::string license_name(const LicenseResource& resource) { return resource.name + '@' + resource.server; }
// The sum of its shares.
inline std::uint64_t allocated(const LicenseResource& resource) {
  std::uint64_t sum = 0;
  for (const auto& share : resource.shares) sum += share.allowed;
  return sum;
}

// One change that somebody made with sacctmgr.
struct Transaction {
  std::uint64_t id = 0;  // The store gives it one.
  Instant time = 0;
  std::string action;  // "Add Users"
  std::string actor;
  std::string where;
  std::string info;
  // What it touched.
  std::vector<std::string> clusters;
  std::vector<std::string> accounts;
  std::vector<std::string> users;
};

// Records never change once they are shared: a change makes a new one.
template <class Record>
using Shared = std::shared_ptr<const Record>;

// In a batch, each replaces the one with its id or, for accounts and users, its name.
struct AccountRecords {
  std::vector<Shared<ClusterRecord>> clusters;
  std::vector<Shared<Qos>> qos;
  std::vector<Shared<Account>> accounts;
  std::vector<Shared<User>> users;
  std::vector<Shared<Association>> associations;
  std::vector<Shared<Wckey>> wckeys;
  std::vector<Shared<LicenseResource>> resources;

  // Calls `visit` with the same list of each argument, for one kind of record after another.
  static void each_list(auto visit, auto&... records) {
    visit(records.clusters...);
    visit(records.qos...);
    visit(records.accounts...);
    visit(records.users...);
    visit(records.associations...);
    visit(records.wckeys...);
    visit(records.resources...);
  }
  template <class Record>
  void add(const Shared<Record>& record) {
    each_list(
        [&](auto& list) {
          if constexpr (requires { list.push_back(record); }) list.push_back(record);
        },
        *this);
  }
  std::size_t size() const {
    std::size_t count = 0;
    each_list([&](const auto& list) { count += list.size(); }, *this);
    return count;
  }
};

}  // namespace sluice
