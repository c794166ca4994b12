#include "accounting/selection.h"

#include <algorithm>
#include <functional>
#include <set>
#include <span>

#include "accounting/record_keys.h"
#include "base/text.h"

namespace sluice::accounting {
namespace {

// Empty, it has every name.
class Names {
 public:
  explicit Names(std::span<const std::string> names) {
    for (const auto& name : names) names_.insert(to_lower(name));
  }
  bool has(std::string_view name) const { return names_.empty() || names_.contains(name); }
  const auto& all() const { return names_; }

 private:
  std::set<std::string, std::less<>> names_;
};

// An empty value names nothing. It may be a shell variable that was not set.
Names names_in(const Term& term) {
  return Names(split(term.value).empty() ? std::vector{term.value} : split_copy(term.value));
}

template <class Record>
using Test = std::function<bool(const Record&)>;
template <class Record>
using Tests = std::vector<Test<Record>>;

template <class Record>
bool passes(const Tests<Record>& tests, const Record& record) {
  return std::ranges::all_of(tests, [&](const auto& test) { return test(record); });
}

// Values are compared as they are shown, so "MaxWall=60" finds 01:00:00. Of "1,2" either will do.
template <class Record>
Result<Test<Record>> equals(const Directory& directory, const RecordKey<Record>& key, const Term& term) {
  if (split(term.value, ", ").empty()) return [](const Record&) { return false; };
  std::set<std::string> wanted;
  auto values = term.value.contains('=') ? std::vector<std::string>() : split_copy(term.value);
  if (values.empty()) values.push_back(term.value);
  for (const auto& value : values) {
    Record sample;
    SLUICE_TRY(key.set(sample, {.key = term.key, .value = value}, {directory}));
    wanted.insert(key.show(sample, directory));
  }
  return [&directory, &key, wanted](const Record& record) {
    const auto shown = key.show(record, directory);
    return wanted.contains(shown) ||
           std::ranges::any_of(split_copy(shown), [&](const auto& part) { return wanted.contains(part); });
  };
}

template <class Record>
Test<Record> has_id(const Term& term) {
  return [ids = names_in(term)](const Record& record) { return ids.has(std::to_string(record.id)); };
}

// Takes the conditions on Record's own keys out of `conditions`.
template <class Record>
Result<Tests<Record>> take_tests(const Directory& directory, std::vector<Term>& conditions) {
  Tests<Record> tests;
  for (auto& term : std::exchange(conditions, {})) {
    if constexpr (!std::is_same_v<Record, Wckey>) {
      if (const auto* key = find_key<Record>(term.key)) {
        auto test = equals(directory, *key, term);
        if (!test) return fail(test.error());
        tests.push_back(std::move(*test));
        continue;
      }
    }
    if constexpr (requires { &Record::id; } && !std::is_same_v<Record, ClusterRecord>) {
      if (spells("I/Ds", term.key)) {
        tests.push_back(has_id<Record>(term));
        continue;
      }
    }
    conditions.push_back(std::move(term));
  }
  return tests;
}

Result<> refuse_rest(const std::vector<Term>& conditions) {
  if (conditions.empty()) return {};
  return fail(format("Unknown condition: {}\nUse keyword 'set' to modify value", to_string(conditions.front())));
}

Result<> refuse_list(std::string_view key, const std::vector<std::string>& list) {
  if (list.empty()) return {};
  return refuse_rest({{.key = std::string(key), .value = join(list)}});
}

template <class Record>
Selected<Record> select_by_id(const Directory& directory, const ById<Record>& table, const AccountSelection& where,
                              std::vector<Term>& conditions) {
  const auto tests = take_tests<Record>(directory, conditions);
  if (!tests) return fail(tests.error());
  const Names names(where.names);
  std::vector<Shared<Record>> found;
  for (const auto& record : table) {
    if (record && (!record->deleted || where.with_deleted) && names.has(record->name) && passes(*tests, *record)) {
      found.push_back(record);
    }
  }
  return found;
}

template <class Record>
Selected<Record> select_by_name(const Directory& directory, const ByName<Record>& table, const AccountSelection& where,
                                std::vector<Term>& conditions) {
  const auto tests = take_tests<Record>(directory, conditions);
  if (!tests) return fail(tests.error());
  std::vector<Shared<Record>> found;
  const auto consider = [&](const Shared<Record>& record) {
    if ((!record->deleted || where.with_deleted) && passes(*tests, *record)) found.push_back(record);
  };
  const Names names(where.names);
  for (const auto& name : names.all()) {
    if (const auto entry = table.find(name); entry != table.end()) consider(entry->second);
  }
  if (!where.names.empty()) return found;
  for (const auto& [name, record] : table) consider(record);
  return found;
}

// Adds the associations for which `inner` holds, with the owners' names as its list `own_list`.
template <class Record>
Result<Owners<Record>> with_associations(const Directory& directory, Selected<Record> records, AccountSelection inner,
                                         std::vector<std::string> AccountSelection::* own_list) {
  if (!records) return fail(records.error());
  Owners<Record> owners{.records = std::move(*records)};
  const bool narrowed = !inner.clusters.empty() || !inner.accounts.empty() || !inner.users.empty() ||
                        !inner.partitions.empty() || !inner.parents.empty() || !inner.conditions.empty();
  inner.names.clear();
  // No record has this name, so that an empty list of owners does not mean all.
  inner.*own_list = {"\n"};
  for (const auto& record : owners.records) (inner.*own_list).push_back(record->name);
  auto associations = select_associations(directory, inner);
  if (!associations) return fail(associations.error());
  owners.associations = std::move(*associations);
  owners.matching = owners.records;
  if (!narrowed || std::is_same_v<Record, ClusterRecord>) return owners;
  std::set<std::string_view> names;
  for (const auto& one : owners.associations) names.insert(std::is_same_v<Record, User> ? one->user : one->account);
  std::erase_if(owners.matching, [&](const auto& record) { return !names.contains(record->name); });
  return owners;
}

// Looks at no more than it must, where the selection names users or accounts.
std::set<AssociationId> candidates(const Directory& directory, const AccountSelection& where) {
  std::set<AssociationId> ids;
  for (const auto& user : where.users) {
    ids.insert(directory.associations_of(user).begin(), directory.associations_of(user).end());
  }
  if (!where.users.empty()) return ids;
  for (const auto& cluster : directory.clusters()) {
    for (const auto& name : where.accounts) {
      const auto* top = cluster ? directory.find_association(name, {}, {}, cluster->id) : nullptr;
      if (top == nullptr) continue;
      ids.insert(top->id);
      ids.insert(directory.children(top->id).begin(), directory.children(top->id).end());
    }
  }
  return ids;
}

template <class Value>
void keep_own(Value& wanted, const Value& shown, const Value& own) {
  if (wanted == shown) wanted = own;
}

// Each entry is inherited by itself.
void keep_own(TresList& wanted, const TresList& shown, const TresList& own) {
  std::erase_if(wanted, [&](const TresCount& entry) {
    return entry.count == find_count(shown, entry.tres) && !find_count(own, entry.tres);
  });
}

}  // namespace

Selected<Association> select_associations(const Directory& directory, const AccountSelection& where) {
  auto conditions = where.conditions;
  const auto tests = take_tests<Association>(directory, conditions);
  if (!tests) return fail(tests.error());
  SLUICE_TRY(refuse_rest(conditions));
  const Names ids(where.names);
  const Names clusters(where.clusters);
  const Names accounts(where.accounts);
  const Names users(where.users);
  const Names partitions(where.partitions);
  const Names parents(where.parents);
  const auto in_accounts = [&](const Association& record) {
    const auto* at = &record;
    while (at != nullptr && !accounts.has(at->account)) at = where.with_subaccounts ? directory.parent(*at) : nullptr;
    return at != nullptr;
  };
  std::vector<Shared<Association>> found;
  const auto consider = [&](const Shared<Association>& record) {
    if (!record || (record->deleted && !where.with_deleted) || !users.has(record->user) || !in_accounts(*record))
      return;
    const auto* parent = record->user.empty() ? directory.parent(*record) : nullptr;
    if (clusters.has(directory.cluster(record->cluster)->name) && partitions.has(record->partition) &&
        parents.has(parent != nullptr ? std::string_view(parent->account) : "") &&
        (where.names.empty() || ids.has(std::to_string(record->id))) &&
        (tests->empty() || passes(*tests, with_inherited(directory, *record)))) {
      found.push_back(record);
    }
  };
  const bool indexed = where.users.empty() ? !where.accounts.empty() && !where.with_subaccounts : !users.has("");
  if (indexed && !where.with_deleted) {
    for (const auto id : candidates(directory, where)) consider(directory.associations()[id]);
  } else {
    for (const auto& record : directory.associations()) consider(record);
  }
  return found;
}

Result<Owners<Account>> select_accounts(const Directory& directory, const AccountSelection& where) {
  auto inner = where;
  auto records = select_by_name(directory, directory.accounts(), where, inner.conditions);
  return with_associations(directory, std::move(records), std::move(inner), &AccountSelection::accounts);
}

Result<Owners<User>> select_users(const Directory& directory, const AccountSelection& where) {
  auto inner = where;
  auto records = select_by_name(directory, directory.users(), where, inner.conditions);
  return with_associations(directory, std::move(records), std::move(inner), &AccountSelection::users);
}

Result<Owners<ClusterRecord>> select_clusters(const Directory& directory, const AccountSelection& where) {
  SLUICE_TRY(refuse_list("Accounts", where.accounts));
  SLUICE_TRY(refuse_list("Users", where.users));
  auto inner = where;
  auto records = select_by_id(directory, directory.clusters(), where, inner.conditions);
  inner.accounts = {std::string(kRootName)};
  inner.users = {""};
  return with_associations(directory, std::move(records), std::move(inner), &AccountSelection::clusters);
}

Selected<Qos> select_qos(const Directory& directory, const AccountSelection& where) {
  auto conditions = where.conditions;
  auto found = select_by_id(directory, directory.all_qos(), where, conditions);
  if (found) SLUICE_TRY(refuse_rest(conditions));
  return found;
}

Selected<Wckey> select_wckeys(const Directory& directory, const AccountSelection& where) {
  auto conditions = where.conditions;
  auto found = select_by_id(directory, directory.wckeys(), where, conditions);
  SLUICE_TRY(refuse_rest(conditions));
  const Names users(where.users);
  const Names clusters(where.clusters);
  std::erase_if(*found, [&](const auto& wckey) {
    return !users.has(wckey->user) || !clusters.has(directory.cluster(wckey->cluster)->name);
  });
  return found;
}

Selected<LicenseResource> select_resources(const Directory& directory, const AccountSelection& where) {
  auto conditions = where.conditions;
  auto found = select_by_id(directory, directory.resources(), where, conditions);
  if (!found) return found;
  for (const auto& term : conditions) {
    const bool by_server = spells("S/ervers", term.key);
    if (!by_server && !spells("T/ypes", term.key)) SLUICE_TRY(refuse_rest({term}));
    const auto wanted = names_in(term);
    std::erase_if(*found, [&](const auto& resource) { return !wanted.has(by_server ? resource->server : "license"); });
  }
  return found;
}

Association with_inherited(const Directory& directory, const Association& association) {
  Association full = association;
  full.limits = directory.effective_limits(association);
  full.default_qos = directory.effective_default_qos(association);
  full.qos = {.replaces = true, .added = directory.effective_qos(association)};
  for (const auto* above = &association; above != nullptr && !full.priority; above = directory.parent(*above)) {
    full.priority = above->priority;
  }
  return full;
}

Association without_inherited(const Directory& directory, const Association& present, Association wanted) {
  const auto shown = with_inherited(directory, present);
  const auto keep = [&](auto... path) { keep_own((wanted.*....*path), (shown.*....*path), (present.*....*path)); };
  constexpr auto kLimits = &Association::limits;
  for (const auto list : {&JobLimits::tres, &JobLimits::tres_per_node, &JobLimits::tres_minutes}) {
    keep(kLimits, &Limits::job, list);
  }
  for (const auto count : {&Quota::running_jobs, &Quota::accruing_jobs, &Quota::submitted_jobs}) {
    keep(kLimits, &Limits::per_user, count);
  }
  keep(kLimits, &Limits::job, &JobLimits::wall_minutes);
  keep(kLimits, &Limits::per_user, &Quota::tres_run_minutes);
  keep(kLimits, &Limits::min_priority_threshold);
  keep(&Association::priority);
  keep(&Association::default_qos);
  if (wanted.qos.added == shown.qos.added) wanted.qos = present.qos;
  return wanted;
}

bool is_default(const Directory& directory, const Association& association) {
  const User* user = directory.find_user(association.user);
  return user != nullptr && user->default_account == association.account;
}

std::string lineage(const Directory& directory, const Association& association) {
  if (association.parent == 0) return "/";
  const auto above = lineage(directory, *directory.parent(association));
  if (association.user.empty()) return format("{}{}/", above, association.account);
  return format("{}0-{}/{}{}", above, association.user, association.partition,
                association.partition.empty() ? "" : "/");
}

std::vector<AssociationId> subtree(const Directory& directory, AssociationId top) {
  std::vector<AssociationId> ids{top};
  for (std::size_t next = 0; next < ids.size(); ++next) {
    const auto& children = directory.children(ids[next]);
    ids.insert(ids.end(), children.begin(), children.end());
  }
  return ids;
}

}  // namespace sluice::accounting
