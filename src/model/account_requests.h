// What can be asked of the accounts, by sacctmgr or any other interface.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/accounts.h"

namespace sluice {

enum class Entity : std::uint8_t { Cluster, Account, User, Association, Coordinator, Qos, Wckey, Resource, Federation };

// "QOS+=long"
struct Term {
  enum class Operator : std::uint8_t {
    Set,
    Add,
    Remove,
    Replace,  // For a list of TRES, of which Set keeps those that it does not name.
  };
  std::string key;
  Operator op = Operator::Set;
  std::string value;
};

// Empty lists select all. `names` are those of the entity that is asked about.
struct AccountSelection {
  std::vector<std::string> names;
  std::vector<std::string> clusters;
  std::vector<std::string> accounts;
  std::vector<std::string> users;
  std::vector<std::string> partitions;
  std::vector<std::string> parents;
  std::vector<Term> conditions;  // On any other field.
  bool with_deleted = false;
  bool with_subaccounts = false;
};

struct AccountChange {
  enum class Verb : std::uint8_t {
    Add,
    Modify,
    Delete,
    Ensure,  // Adds, or modifies what is there: a line of a loaded file.
    Put,     // The same for one record alone, as REST has it. A value that is inherited already stays inherited.
  };
  Verb verb = Verb::Add;
  Entity entity = Entity::Account;
  AccountSelection where;
  std::vector<Term> set;
  std::uint32_t line = 0;  // Of the file that it comes from, for errors.
};

// All of the changes are made, or none. Answer: AccountsChanged.
struct ChangeAccounts {
  std::vector<AccountChange> changes;
  bool dry_run = false;
  std::string clean_cluster;  // Its associations that the changes do not name are deleted.
};
struct Deed {
  std::string action;                 // As Transaction::action.
  std::vector<std::string> subjects;  // As in the report.
};
struct AccountsChanged {
  std::vector<std::string> report;  // What sacctmgr prints. Empty if nothing changed.
  std::vector<Deed> deeds;
  std::vector<std::string> warnings;
};

// Answer: AccountPage, in pages.
struct ListAccounts {
  Entity entity = Entity::Association;
  AccountSelection where;
  bool with_associations = false;
  bool with_coordinators = false;
  bool only_defaults = false;
  bool for_dump = false;     // With the associations come their accounts and wckeys.
  bool with_wckeys = false;  // Those of the users that are listed.
};
struct ClusterFacts {
  std::string controller_host;
  std::uint16_t controller_port = 0;
  std::string nodes;
  TresList tres;
  std::vector<Tres> tracked;
  bool tracks_wckeys = false;
};
// The pages together fill an accounting::Directory with what was selected and all that it inherits from or refers to.
struct AccountPage {
  AccountRecords records;
  std::vector<std::string> selected_names;  // Accounts and users.
  std::vector<std::uint32_t> selected_ids;  // Any other entity.
  std::vector<AssociationId> selected_associations;
  std::vector<std::string> coordinators;  // For each of selected_names: its coordinators, or its accounts.
  ClusterFacts own_cluster;
  bool more = false;

  static void each_list(auto visit, auto&... pages) {
    AccountRecords::each_list(visit, pages.records...);
    visit(pages.selected_names...);
    visit(pages.selected_ids...);
    visit(pages.selected_associations...);
    visit(pages.coordinators...);
  }
};

// Answer: TransactionPage, in pages.
struct ListTransactions {
  Instant start = 0;
  Instant end = 0;
  std::vector<std::uint64_t> ids;
  std::vector<std::string> actions;
  std::vector<std::string> actors;
  std::vector<std::string> clusters;
  std::vector<std::string> accounts;
  std::vector<std::string> users;
};
struct TransactionPage {
  std::vector<Transaction> transactions;
  bool more = false;
};

}  // namespace sluice
