// One request's work on the directory: what it has changed, how to take that back, and what to tell of it.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "accounting/changes.h"
#include "accounting/record_keys.h"

namespace sluice::accounting {

// What sacctmgr prints above the things that it was done to, and what the log of transactions calls it.
struct Action {
  std::string_view heading;
  std::string_view transaction;
};

struct Subject {
  std::string text;
  std::string_view account;
  std::string_view user;
  ClusterId cluster = 0;
};

class Edit {
 public:
  Edit(Directory& directory, const ChangeContext& context) : directory(directory), context(context), own_(directory) {}
  Edit(const Edit&) = delete;
  // Takes all back, unless keep() was called.
  ~Edit();
  void keep() { undo_.clear(); }

  // Returns whether it differs from what was there.
  template <class Record>
  bool save(Record record);
  // What is loaded or put is told of only if it `differs`.
  void tell(const Action& action, const Subject& subject, bool differs = true);
  // With the report and the transactions. `settings` says what was set.
  Applied& conclude(const std::vector<std::string>& settings);

  Result<> require(AdminLevel level) const;
  // As an operator, or as a coordinator of it or of one above.
  Result<> require_account(std::string_view account, ClusterId cluster) const;
  bool ensures() const { return change->verb == AccountChange::Verb::Ensure; }
  bool puts() const { return change->verb == AccountChange::Verb::Put; }
  // Whether adding what is there already changes it.
  bool updates() const { return ensures() || puts(); }

  const Directory& directory;
  const ChangeContext& context;
  const AccountChange* change = nullptr;
  Applied applied;

  // What can be checked only when all changes are made, each with the line that last touched it.
  std::map<std::string, std::uint32_t> users_to_check;
  std::vector<AssociationId> trees_to_check;
  std::set<std::string> users_leaving;  // They go if no association is left to them.
  // The default accounts that users had before the request put another.
  std::map<std::string, std::string> earlier_defaults;

  bool cleans = false;
  std::set<AssociationId> named;  // Only if it cleans.

 private:
  struct Section {
    const Action* action = nullptr;
    std::vector<std::string> lines;
    std::size_t count = 0;
    std::set<std::string> clusters;
    std::set<std::string> accounts;
    std::set<std::string> users;
  };

  Directory& own_;
  std::vector<std::function<void()>> undo_;
  std::vector<Section> sections_;
};

// Some of a change's terms, each with its key.
template <class Record>
class Assignments {
 public:
  void add(const RecordKey<Record>& key, const Term& term) { all_.emplace_back(&key, &term); }
  bool empty() const { return all_.empty(); }
  Result<> apply(const Edit& edit, Record& record) const {
    for (const auto& [key, term] : all_) SLUICE_TRY(key->set(record, *term, {edit.directory, edit.context.tracked}));
    return {};
  }

 private:
  std::vector<std::pair<const RecordKey<Record>*, const Term*>> all_;
};

// Deals a change's terms out to those who know their keys.
class Terms {
 public:
  explicit Terms(const AccountChange& change);

  template <class Record>
  Assignments<Record> take() {
    Assignments<Record> taken;
    std::erase_if(left_, [&](const Term* term) {
      const auto* key = find_key<Record>(term->key);
      if (key != nullptr) taken.add(*key, *term);
      return key != nullptr;
    });
    return taken;
  }
  // The last with this key; null if there is none.
  const Term* take(std::string_view spellings);
  Result<> refuse_rest() const;

 private:
  std::vector<const Term*> left_;
};

// In lower case. `kind` names it in the error.
Result<std::string> checked_name(std::string_view kind, std::string_view name);
// Those that are named, or else all.
Result<std::vector<ClusterId>> clusters_named(const Directory& directory, const std::vector<std::string>& names);

template <class Record>
std::uint32_t next_id(const ById<Record>& table) {
  return table.empty() ? 1 : table.size();
}

template <class Record>
Record as_deleted(Record record) {
  record.deleted = true;
  return record;
}

}  // namespace sluice::accounting
