#include "versions/declared_accounts.h"

#include <algorithm>
#include <map>
#include <set>

#include "accounting/record_keys.h"
#include "accounting/spelling.h"
#include "base/text.h"
#include "versions/differences.h"

namespace sluice::versions {
namespace {

using accounting::Directory;
using accounting::find_key;
using accounting::keys_of;
using accounting::RecordKey;
using Operator = Term::Operator;

std::string first_of(const std::vector<std::string>& names) { return names.empty() ? "" : names.front(); }

Association names_in(const AccountChange& change) {
  if (change.entity == Entity::Cluster) return {.account = std::string(kRootName)};
  if (change.entity == Entity::Account) return {.account = to_lower(first_of(change.where.names))};
  return {.account = to_lower(first_of(change.where.accounts)),
          .user = to_lower(first_of(change.where.names)),
          .partition = first_of(change.where.partitions)};
}

// Calls `visit` with a name, and the record if it exists, for each record whose keys the line may set.
void each_record(const Directory& directory, const AccountChange& change, auto visit) {
  const auto name = to_lower(first_of(change.where.names));
  if (change.entity == Entity::Qos) return visit("qos " + name, directory.find_qos(name));
  const auto names = names_in(change);
  visit("association " + name_of(names), directory.find_association(names.account, names.user, names.partition));
  if (change.entity == Entity::User && name != kRootName) visit("user " + name, directory.find_user(name));
}

// By the name of a record, the spellings of the keys that any line gives it.
using GivenKeys = std::map<std::string, std::set<std::string_view>>;

GivenKeys keys_given(const Directory& directory, const std::vector<AccountChange>& changes) {
  GivenKeys given;
  for (const auto& change : changes) {
    each_record(directory, change, [&]<class Record>(const std::string& name, const Record* /*record*/) {
      for (const auto& term : change.set) {
        if (const auto* key = find_key<Record>(term.key)) given[name].insert(key->spellings);
      }
    });
  }
  return given;
}

// The term that gives the key its default, unless it has that. Each kind of value has its own word for it.
template <class Record>
std::optional<Term> clearing_term(const Directory& directory, const Record& record, const RecordKey<Record>& key) {
  static const Record blank;
  const auto wanted = key.show(blank, directory);
  if (key.show(record, directory) == wanted) return std::nullopt;
  const auto name = accounting::full_name(key.spellings);
  // These have a default of their own, or none.
  if (name == "Description" || name == "DefaultAccount" || name == "DefaultWCKey") return std::nullopt;
  for (const Term& term : {Term{name, Operator::Set, "-1"}, {name, Operator::Set, wanted}, {name, Operator::Replace}}) {
    Record tried = record;
    if (key.set(tried, term, {directory}) && key.show(tried, directory) == wanted) return term;
  }
  return std::nullopt;
}

// A list of TRES in a file is the whole list, where sacctmgr would merge it.
bool is_tres_list(const Term& term) { return term.op == Operator::Set && to_upper(term.key).contains("TRES"); }

void add_removals(const Directory& directory, const std::vector<AccountChange>& declared, ChangeAccounts& request) {
  std::set<std::string> kept{"normal"};
  bool has_root = false;
  for (const auto& change : declared) {
    if (change.entity == Entity::Qos) kept.insert(to_lower(first_of(change.where.names)));
    if (change.entity == Entity::Cluster) request.clean_cluster = first_of(change.where.names);
    has_root = has_root || (change.entity == Entity::User && name_of(names_in(change)) == "root/root");
  }
  const std::string root(kRootName);
  if (!request.clean_cluster.empty() && !has_root) {
    request.changes.push_back({AccountChange::Verb::Ensure, Entity::User, {{root}, {request.clean_cluster}, {root}}});
  }
  for (const auto& qos : directory.all_qos()) {
    if (qos && !qos->deleted && !kept.contains(qos->name))
      request.changes.push_back({AccountChange::Verb::Delete, Entity::Qos, {{qos->name}}});
  }
}

template <class Record>
std::vector<Setting> settings_of(const Directory& directory, const Record& record) {
  static const Record blank;
  std::vector<Setting> settings;
  for (const auto& key : keys_of<Record>()) {
    // A key that no dump has repeats a part of another.
    if (key.dump(record, directory) == key.dump(blank, directory)) continue;
    settings.push_back({accounting::full_name(key.spellings), key.show(record, directory)});
  }
  if constexpr (std::is_same_v<Record, Association>) {
    const auto* parent = directory.parent(record);
    if (parent != nullptr && record.user.empty()) settings.push_back({"Parent", parent->account});
  }
  return settings;
}

class Comparison {
 public:
  Comparison(const Directory& before, const Directory& after, Changes& changes)
      : before_(before), after_(after), changes_(changes) {}

  // `find` gives a record that exists in a directory, or null.
  void add(std::string_view kind, const std::string& name, auto find) {
    if (!seen_.emplace(kind, name).second) return;
    const auto* old = find(before_);
    const auto* now = find(after_);
    using enum PlannedChange::Verb;
    if (now == nullptr) {
      if (old != nullptr) changes_.push_back({Remove, std::string(kind), name});
      return;
    }
    std::vector<Alteration> altered;
    if constexpr (!std::is_same_v<decltype(now), const Wckey*>) {
      altered =
          alterations(old != nullptr ? settings_of(before_, *old) : std::vector<Setting>(), settings_of(after_, *now));
    }
    if (old == nullptr || !altered.empty())
      changes_.push_back({old != nullptr ? Change : Add, std::string(kind), name, std::move(altered)});
  }

 private:
  const Directory& before_;
  const Directory& after_;
  Changes& changes_;
  std::set<std::pair<std::string_view, std::string>> seen_;
};

}  // namespace

std::string name_of(const Association& association) {
  std::string name = association.account;
  for (const auto* part : {&association.user, &association.partition}) {
    if (!part->empty()) name += "/" + *part;
  }
  return name;
}

ChangeAccounts request_for(const Directory& directory, const std::vector<AccountChange>& declared,
                           const std::vector<AccountChange>& earlier, bool prune) {
  auto given = keys_given(directory, declared);
  auto given_earlier = keys_given(directory, earlier);
  ChangeAccounts request{declared};
  std::set<std::string> cleared;
  for (auto& change : request.changes) {
    for (auto& term : change.set) term.op = is_tres_list(term) ? Operator::Replace : term.op;
    each_record(directory, change, [&]<class Record>(const std::string& name, const Record* record) {
      if (record == nullptr || !cleared.insert(name).second) return;
      for (const auto& key : keys_of<Record>()) {
        if (!(prune || given_earlier[name].contains(key.spellings)) || given[name].contains(key.spellings)) continue;
        // First, since GrpCPUs, say, sets a part of GrpTRES.
        if (auto term = clearing_term(directory, *record, key)) change.set.insert(change.set.begin(), std::move(*term));
      }
    });
  }
  if (prune) add_removals(directory, declared, request);
  return request;
}

void add_differences(const Directory& before, const Directory& after, const AccountRecords& touched, Changes& changes) {
  Comparison compare(before, after, changes);
  using In = const Directory&;
  for (const auto& one : touched.clusters)
    compare.add("cluster", one->name, [&](In in) { return in.cluster(one->id); });
  for (const auto& one : touched.qos) compare.add("QOS", one->name, [&](In in) { return in.find_qos(one->name); });
  for (const auto& one : touched.accounts)
    compare.add("account", one->name, [&](In in) { return in.find_account(one->name); });
  for (const auto& one : touched.users) compare.add("user", one->name, [&](In in) { return in.find_user(one->name); });
  for (const auto& one : touched.associations) {
    const auto of = one->cluster == kOwnCluster ? "" : " of " + after.cluster(one->cluster)->name;
    compare.add("association", name_of(*one) + of,
                [&](In in) { return in.find_association(one->account, one->user, one->partition, one->cluster); });
  }
  for (const auto& one : touched.wckeys) {
    compare.add("wckey", format("{}/{}", one->user, one->name),
                [&](In in) { return in.find_wckey(one->user, one->name, one->cluster); });
  }
}

}  // namespace sluice::versions
