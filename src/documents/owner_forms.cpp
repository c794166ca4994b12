// Accounts, users, wckeys and clusters.
#include <algorithm>
#include <array>

#include "accounting/record_keys.h"
#include "base/text.h"
#include "documents/account_forms.h"

namespace sluice::documents {
namespace {

using namespace render;

// The deleted ones come only with a deleted owner, since a short form cannot be marked.
template <class Owner>
std::vector<Shown<Association>> associations_of(const Shown<Owner>& owner) {
  std::vector<Shown<Association>> rows;
  for (const auto* one : owner.associations) {
    if (!one->deleted || owner.record.deleted) rows.push_back({*one, owner.all});
  }
  return rows;
}

bool was_appointed(const User* user, std::string_view account) {
  return user != nullptr && std::ranges::binary_search(user->coordinates, account);
}

std::vector<Coordination> coordinations(std::string_view names, auto is_direct) {
  std::vector<Coordination> all;
  for (const auto name : split(names)) all.push_back({std::string(name), is_direct(name)});
  return all;
}

// The flag WithCoordinators comes after the list, and makes an empty one count.
// NOLINTNEXTLINE(performance-unnecessary-value-param): it is a Translate.
Result<> to_account_flags(Term given, std::vector<Term>& terms) {
  for (const auto& flag : split_copy(given.value)) {
    if (iequals(flag, "UsersAreCoords") || iequals(flag, "NoUsersAreCoords")) {
      terms.push_back({.key = given.key, .value = flag});
    } else if (!iequals(flag, "WithCoordinators")) {
      SLUICE_TRY(plain_flags({.value = flag}, terms));
    } else if (std::ranges::count(terms, "Coordinators", &Term::key) == 0) {
      terms.push_back({"Coordinators"});
    }
  }
  return {};
}

Result<> to_level(Term given, std::vector<Term>& terms) {
  return iequals(given.value, "Not Set") ? Result<>() : unless_empty(std::move(given), terms);
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): it is a Translate.
Result<> refuse_default_qos(Term given, std::vector<Term>& /*terms*/) {
  return given.value == "0" ? Result<>() : fail("a default QOS belongs to an association; set it there");
}

template <class Record>
bool is_deleted(const Shown<Record>& row) {
  return row.record.deleted;
}

std::vector<Shown<Wckey>> wckeys_of(const Shown<User>& user) {
  std::vector<Shown<Wckey>> rows;
  for (const auto* wckey : user.all.directory.wckeys_of(user.record.name)) rows.push_back({*wckey, user.all});
  return rows;
}

const ClusterFacts& facts_of(const Shown<ClusterRecord>& cluster) {
  static const ClusterFacts none;
  return cluster.record.id == kOwnCluster ? cluster.all.page.own_cluster : none;
}

Shown<Association> root_of(const Shown<ClusterRecord>& cluster) {
  static const Association hidden{.cluster = kOwnCluster};
  return {cluster.associations.empty() ? hidden : *cluster.associations.front(), cluster.all};
}

TresRows tres_of(const Shown<ClusterRecord>& cluster) {
  auto all = cluster.record.id == kOwnCluster ? cluster.all.tres : TresRows();
  for (auto& one : all) one.count = find_count(facts_of(cluster).tres, one.tres).value_or(0);
  return all;
}

}  // namespace

const Object<Coordination>& coordinator_schema() {
  using C = const Coordination&;
  static const Object<Coordination> schema{
      "coord",
      {
          {"name", "The user, or in a user's record the account", [](C c) -> auto& { return c.name; }, kRequired},
          {"direct", "False if it follows from an account above, or from UsersAreCoords", [](C c) { return c.direct; }},
      }};
  return schema;
}

const RecordForm<Shown<Account>>& account_form() {
  using Row = const Shown<Account>&;
  static const Flags<Shown<Account>> flags{{"DELETED", is_deleted<Account>},
                                           {"WithAssociations"},
                                           {"WithCoordinators"},
                                           {"NoUsersAreCoords"},
                                           {"UsersAreCoords", [](Row r) { return r.record.users_are_coordinators; }}};
  static const RecordForm<Shown<Account>> form{
      "account",
      {
          {{"associations", "Its associations, if they were asked for. A request adds those that are missing",
            short_association_form(), [](Row r) { return associations_of(r); }}},
          {{"coordinators",
            "Its coordinators, if they were asked for. An empty list changes nothing without the flag WithCoordinators",
            coordinator_schema(),
            [](Row r) {
              return coordinations(r.coordinators, [&](std::string_view user) {
                return was_appointed(r.all.directory.find_user(user), r.record.name);
              });
            }},
           "Coordinators"},
          {{"description", "Any text", [](Row r) -> auto& { return r.record.description; }}, "Description"},
          {{"name", "Its name", [](Row r) -> auto& { return r.record.name; }, kRequired}, record_key::kName},
          {{"organization", "Any text", [](Row r) -> auto& { return r.record.organization; }}, "Organization"},
          {{"flags", "Whether it is deleted, and whether its users are its coordinators", flags},
           "Flags",
           to_account_flags},
      }};
  return form;
}

const RecordForm<Shown<User>>& user_form() {
  using Row = const Shown<User>&;
  static const Flags<Shown<User>> flags{{"NONE", [](Row r) { return !r.record.deleted; }},
                                        {"DELETED", is_deleted<User>}};
  static const RecordForm<Shown<User>> form{
      "user",
      {
          {{"administrator_level", "Their rights", Names{"Not Set,None,Operator,Administrator"},
            [](Row r) {
              return std::array{accounting::find_key<User>("AdminLevel")->show(r.record, r.all.directory)};
            }},
           "AdminLevel",
           to_level},
          {{"associations", "Their associations, if they were asked for. A request adds those that are missing",
            short_association_form(), [](Row r) { return associations_of(r); }}},
          {{"coordinators", "The accounts that they coordinate, if those were asked for. An empty list changes nothing",
            coordinator_schema(),
            [](Row r) {
              return coordinations(r.coordinators,
                                   [&](std::string_view account) { return was_appointed(&r.record, account); });
            }},
           "Coordinators"},
          {{"default.qos", "Always 0: a default QOS belongs to an association", types::integer()},
           "DefaultQOS",
           refuse_default_qos},
          {{"default.account", "The account of jobs that name none",
            [](Row r) { return r.all.query.without_defaults ? "" : r.record.default_account; }},
           "DefaultAccount",
           unless_empty},
          {{"default.wckey", "The wckey of jobs that name none",
            [](Row r) { return r.all.query.without_defaults ? "" : r.record.default_wckey; }},
           "DefaultWCKey",
           unless_empty},
          {{"flags", "Whether they are deleted", flags}, "Flags", plain_flags},
          {{"name", "Their login", [](Row r) -> auto& { return r.record.name; }, kRequired}, record_key::kName},
          {{"old_name", "In a request, the user who is to get this name", types::text()}, "OldName", unless_empty},
          {{"wckeys", "Their wckeys, if they were asked for. A request adds those that are missing", wckey_form(),
            [](Row r) { return wckeys_of(r); }}},
      }};
  return form;
}

const RecordForm<Shown<Wckey>>& wckey_form() {
  using Row = const Shown<Wckey>&;
  static const Flags<Shown<Wckey>> flags{{"DELETED", is_deleted<Wckey>}};
  static const RecordForm<Shown<Wckey>> form{
      "wckey",
      {
          {{"accounting", "Its usage, if that was asked for", usage_schema(),
            [](Row r) { return r.all.usage.of(r.record); }}},
          {{"cluster", "Its cluster; this one, if a request names none",
            [](Row r) -> auto& { return r.all.directory.cluster(r.record.cluster)->name; }},
           record_key::kCluster},
          {{"id", "Its number", [](Row r) { return r.record.id; }}},
          {{"name", "Its name", [](Row r) -> auto& { return r.record.name; }, kRequired}, record_key::kName},
          {{"user", "Whose it is", [](Row r) -> auto& { return r.record.user; }}, record_key::kUser},
          {{"flags", "Whether it is deleted", flags}, "Flags", plain_flags},
      }};
  return form;
}

const RecordForm<Shown<ClusterRecord>>& cluster_form() {
  using Row = const Shown<ClusterRecord>&;
  static const Flags<Shown<ClusterRecord>> flags{
      {"DELETED", is_deleted<ClusterRecord>}, {"REGISTERING"}, {"MULTIPLE_SLURMD"}, {"FEDERATION"}, {"EXTERNAL"}};
  static const RecordForm<Shown<ClusterRecord>> form{
      "cluster_rec",
      {
          {{"controller.host", "Where its controller runs",
            [](Row r) -> auto& { return facts_of(r).controller_host; }}},
          {{"controller.port", "The controller's port", [](Row r) { return facts_of(r).controller_port; }}},
          {{"flags", "Whether it is deleted", flags}, "Flags", plain_flags},
          {{"name", "Its name", [](Row r) -> auto& { return r.record.name; }, kRequired}, record_key::kName},
          {{"nodes", "Its nodes", [](Row r) -> auto& { return facts_of(r).nodes; }}},
          {{"select_plugin", "Always empty", types::text(), until(44)}},
          {{"associations.root", "The top of its tree", short_association_form(), [](Row r) { return root_of(r); }}},
          {{"rpc_version", "The version of its commands' protocol",
            [](Row r) { return r.record.id == kOwnCluster ? wire::kProtocolVersion : 0; }}},
          {{"tres", "What it has", tres_schema(), [](Row r) { return tres_of(r); }}},
      }};
  return form;
}

}  // namespace sluice::documents
