// The JSON of the accounts' records.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "documents/account_listing.h"
#include "documents/record_form.h"
#include "documents/tres_list.h"
#include "documents/usage_of_records.h"

namespace sluice::documents {

struct RecordQuery {
  ListAccounts request;
  bool own_values_only = false;  // Of an association: not those that it inherits.
  bool without_parents = false;
  bool raw_qos = false;
  bool without_defaults = false;       // Of a user.
  std::optional<Period> usage_period;  // If associations and wckeys are to have their usage.
};

// What the rows of a listing share.
struct RecordListing : Fetched {
  RecordQuery query;
  TresRows tres;
  UsageOfRecords usage;
};

template <class Record>
struct Shown {
  const Record& record;  // An association has the values that are to be shown.
  const RecordListing& all;
  // Of an account, a user or a cluster.
  std::span<const Association* const> associations;
  std::string_view coordinators;
};

// In association_form.cpp.
const RecordForm<Shown<Association>>& association_form();
const RecordForm<Shown<Association>>& short_association_form();
// What accounts_association and users_association put in the associations that they add.
const RecordForm<>& association_settings_form();
// In qos_form.cpp.
const RecordForm<Shown<Qos>>& qos_form();
Result<> to_preempt_mode(Term given, std::vector<Term>& terms);
// In owner_forms.cpp.
struct Coordination {
  std::string name;
  bool direct = false;
};
const render::Object<Coordination>& coordinator_schema();
const RecordForm<Shown<Account>>& account_form();
const RecordForm<Shown<User>>& user_form();
const RecordForm<Shown<Wckey>>& wckey_form();
const RecordForm<Shown<ClusterRecord>>& cluster_form();

// Fields for the limit that the member pointers lead to.
template <class Record, auto... Path>
RecordField<Shown<Record>> count_field(std::string_view path, std::string_view key, std::string_view about) {
  return {{path, about, [](const Shown<Record>& row) { return limit_of((row.record.*....*Path)); }}, key};
}
template <class Record, auto... Path>
RecordField<Shown<Record>> tres_field(std::string_view path, std::string_view key, std::string_view about) {
  const auto get = [](const Shown<Record>& row) { return with_ids((row.record.*....*Path), row.all.tres); };
  return {{path, about, tres_schema(), get}, key};
}

}  // namespace sluice::documents
