// /slurmdb: accounts, users, associations, QOS, wckeys and clusters.
#include <algorithm>

#include "api/record_changes.h"
#include "api/record_filters.h"
#include "api/routes.h"
#include "base/hostlist.h"
#include "base/text.h"
#include "base/time.h"
#include "documents/account_records.h"
#include "documents/accounting_settings.h"
#include "documents/accounting_status.h"
#include "documents/instances.h"

namespace sluice::api {
namespace {

using namespace documents;
using namespace render;
using Texts = std::vector<std::string>;
using Verb = AccountChange::Verb;

enum class Count : std::uint8_t { Any, One };

Result<RecordListing> select(Call& call, const RecordFilters& filters, Count count) {
  auto query = filters.read(call);
  SLUICE_TRY(query);
  auto listing = fetch_records(call.controller(), std::move(*query));
  if (!listing || count == Count::Any) return listing;
  if (count_of(*listing) > 1) {
    return fail(ErrorCode::InvalidRequest, format("{} records match, and this route is for one", count_of(*listing)));
  }
  return listing;
}

template <filters::Of kFilters, Count kCount>
Result<> list(Call& call) {
  const auto listing = select(call, kFilters(), kCount);
  SLUICE_TRY(listing);
  if (kCount == Count::One && count_of(*listing) == 0) call.warnings.emplace_back("Nothing was found.");
  auto reply = call.reply();
  return write_records(*listing, reply);
}

// The reply to a DELETE.
struct Removal {
  Removal(std::string_view action, std::string_view slurm_name, std::string_view member)
      : action(action), schema(slurm_name, {}) {
    schema.add({member, "What was deleted; at most 1,000 are named", [](const Texts& all) -> auto& { return all; },
                kRequired});
  }
  std::string_view action;  // Of the Deed that it tells.
  Object<Texts> schema;
};

template <Entity kEntity>
const Removal& removal() {
  static const auto one = []() -> Removal {
    switch (kEntity) {
      case Entity::Cluster: return {"Remove Clusters", "openapi_clusters_removed_resp", "deleted_clusters"};
      case Entity::Qos: return {"Remove QOS", "openapi_slurmdbd_qos_removed_resp", "removed_qos"};
      case Entity::Wckey: return {"Remove WCKeys", "openapi_wckey_removed_resp", "deleted_wckeys"};
      case Entity::Account: return {"Remove Associations", "openapi_accounts_removed_resp", "removed_associations"};
      default: return {"Remove Associations", "openapi_assocs_removed_resp", "removed_associations"};
    }
  }();
  return one;
}

template <Entity kEntity>
const Schema& removal_reply() {
  return kEntity == Entity::User ? static_cast<const Schema&>(bare_reply()) : removal<kEntity>().schema;
}

template <Entity kEntity>
Result<> remove(Call& call, AccountSelection where) {
  const auto changed = change_accounts(call, {{{Verb::Delete, kEntity, std::move(where)}}});
  SLUICE_TRY(changed);
  if (changed->deeds.empty()) call.warnings.emplace_back("Nothing was found to delete.");
  if (kEntity == Entity::User) return call.reply().write_blank();
  const auto deed = std::ranges::find(changed->deeds, removal<kEntity>().action, &Deed::action);
  return call.reply().write(removal<kEntity>().schema, deed != changed->deeds.end() ? deed->subjects : Texts());
}

template <filters::Of kFilters, Entity kEntity>
Result<> remove_named(Call& call) {
  auto query = kFilters().read(call);
  return query ? remove<kEntity>(call, std::move(query->request.where)) : fail(query.error());
}

// By their ids, so that exactly those go that the same query lists.
template <Count kCount>
Result<> remove_associations(Call& call) {
  const auto listing = select(call, filters::associations_to_delete(), kCount);
  SLUICE_TRY(listing);
  const auto& where = listing->query.request.where;
  if (where.names.empty() && where.accounts.empty() && where.users.empty() && where.parents.empty() &&
      where.partitions.empty() && where.conditions.empty()) {
    return fail(ErrorCode::InvalidRequest, "say which associations, as by account, user or id");
  }
  Texts ids{"0"};  // Of none, so that the list is never empty.
  for (const auto id : listing->page.selected_associations) ids.push_back(std::to_string(id));
  return remove<Entity::Association>(call, {.names = std::move(ids)});
}

template <filters::Of kFilters, Count kCount = Count::Any>
Route listing(std::string_view path, std::string_view operation, std::string_view summary) {
  return {"GET",
          path,
          operation,
          summary,
          list<kFilters, kCount>,
          []() -> const Schema& { return records_reply(kFilters().entity); },
          kFilters().parameters};
}

Route putting(std::string_view path, std::string_view operation, std::string_view summary, Describe body) {
  return {"POST", path, operation, summary, put_records, untyped<bare_reply>, {}, body};
}

template <filters::Of kFilters, Entity kEntity>
Route removing(std::string_view path, std::string_view operation, std::string_view summary) {
  return {"DELETE",
          path,
          operation,
          summary,
          remove_named<kFilters, kEntity>,
          removal_reply<kEntity>,
          std::span(kFilters().parameters).first(1)};
}

template <Count kCount>
Route removing_associations(std::string_view path, std::string_view operation, std::string_view summary) {
  return {"DELETE",
          path,
          operation,
          summary,
          remove_associations<kCount>,
          removal_reply<Entity::Association>,
          filters::associations_to_delete().parameters};
}

template <auto kWrite>
Result<> write(Call& call) {
  auto reply = call.reply();
  return kWrite(call.controller(), reply);
}

Result<> get_tres(Call& call) {
  auto known = fetch_tres(call.controller());
  return known ? call.reply().write(tres_reply(), with_first_site_mark(std::move(*known))) : fail(known.error());
}

Result<> get_instances(Call& call) {
  const auto list = [&](std::string_view name) { return split_copy(call.parameter(name).value_or("")); };
  const auto time = [&](std::string_view name, Instant unset) -> std::optional<Instant> {
    const auto text = call.parameter(name);
    if (!text) return unset;
    const auto seconds = parse_number<Instant>(*text);
    return seconds ? seconds : parse_instant(*text, wall_clock(), Tense::Past);
  };
  const auto nodes = expand_hostlist(call.parameter("node_list").value_or(""));
  const auto since = time("time_start", 0);
  const auto until = time("time_end", kForever);
  if (!nodes || !since || !until)
    return fail(ErrorCode::InvalidRequest, "node_list, time_start or time_end is malformed");
  const auto instances = fetch_instances(call.controller(), {list("cluster"), *nodes, list("instance_id"),
                                                             list("instance_type"), list("extra"), *since, *until});
  SLUICE_TRY(instances);
  auto reply = call.reply();
  return write_instances(*instances, reply);
}

constexpr Parameter kInstanceParameters[] = {
    {"cluster", "Only of these clusters"},
    {"extra", "Only with one of these texts"},
    kFormatParameter,
    {"instance_id", "Only these"},
    {"instance_type", "Only of these types"},
    {"node_list", "Only of these nodes"},
    {"time_end", "Only those that began by then"},
    {"time_start", "Only those that lasted until then"},
};

}  // namespace

std::span<const Route> record_routes() {
  using enum Entity;
  constexpr auto kOne = Count::One;
  static const Route routes[] = {
      listing<filters::accounts>("/slurmdb/{version}/accounts", "get_accounts", "List accounts"),
      putting("/slurmdb/{version}/accounts", "post_accounts", "Add or change accounts", records_reply<Account>),
      listing<filters::account, kOne>("/slurmdb/{version}/account/{account_name}", "get_account", "Show an account"),
      removing<filters::account, Account>("/slurmdb/{version}/account/{account_name}", "delete_account",
                                          "Delete an account, with all below it"),
      listing<filters::users>("/slurmdb/{version}/users", "get_users", "List users"),
      putting("/slurmdb/{version}/users", "post_users", "Add or change users", records_reply<User>),
      listing<filters::user, kOne>("/slurmdb/{version}/user/{name}", "get_user", "Show a user"),
      removing<filters::user, User>("/slurmdb/{version}/user/{name}", "delete_user", "Delete a user"),
      listing<filters::associations>("/slurmdb/{version}/associations", "get_associations", "List associations"),
      putting("/slurmdb/{version}/associations", "post_associations", "Add or change associations",
              records_reply<Association>),
      removing_associations<Count::Any>("/slurmdb/{version}/associations", "delete_associations",
                                        "Delete associations, with all below them"),
      listing<filters::associations, kOne>("/slurmdb/{version}/association", "get_association",
                                           "Show the one association that matches"),
      removing_associations<kOne>("/slurmdb/{version}/association", "delete_association",
                                  "Delete the one association that matches"),
      listing<filters::all_qos>("/slurmdb/{version}/qos", "get_qos", "List QOS"),
      putting("/slurmdb/{version}/qos", "post_qos", "Add or change QOS", records_reply<Qos>),
      listing<filters::one_qos, kOne>("/slurmdb/{version}/qos/{qos}", "get_single_qos", "Show a QOS"),
      removing<filters::one_qos, Qos>("/slurmdb/{version}/qos/{qos}", "delete_single_qos", "Delete a QOS"),
      listing<filters::wckeys>("/slurmdb/{version}/wckeys", "get_wckeys", "List wckeys"),
      putting("/slurmdb/{version}/wckeys", "post_wckeys", "Add wckeys", records_reply<Wckey>),
      listing<filters::wckey, kOne>("/slurmdb/{version}/wckey/{id}", "get_wckey", "Show a wckey"),
      removing<filters::wckey, Wckey>("/slurmdb/{version}/wckey/{id}", "delete_wckey", "Delete a wckey"),
      listing<filters::clusters>("/slurmdb/{version}/clusters", "get_clusters", "List clusters"),
      putting("/slurmdb/{version}/clusters", "post_clusters", "Add clusters", records_reply<Cluster>),
      listing<filters::cluster, kOne>("/slurmdb/{version}/cluster/{cluster_name}", "get_cluster", "Show a cluster"),
      removing<filters::cluster, Cluster>("/slurmdb/{version}/cluster/{cluster_name}", "delete_cluster",
                                          "Delete a cluster"),
      {"GET", "/slurmdb/{version}/tres", "get_tres", "List trackable resources", get_tres, untyped<tres_reply>},
      putting("/slurmdb/{version}/tres", "post_tres", "Check that these resources are tracked", untyped<tres_reply>),
      {"GET", "/slurmdb/{version}/config", "get_config", "Dump all records of the accounts", write<write_all_records>,
       all_records_reply},
      putting("/slurmdb/{version}/config", "post_config", "Load such a dump", all_records_reply),
      {"GET", "/slurmdb/{version}/instances", "get_instances", "List cloud nodes", get_instances, instances_reply,
       kInstanceParameters},
      {"GET", "/slurmdb/{version}/instance", "get_instance", "Show a cloud node", get_instances, instances_reply,
       kInstanceParameters},
      {"GET", "/slurmdb/{version}/ping", "get_ping", "Whether accounting answers", write<write_accounting_ping>,
       accounting_ping_reply},
      {"GET", "/slurmdb/{version}/diag", "get_diag", "Count requests", write<write_accounting_statistics>,
       accounting_statistics_reply},
      {.method = "GET",
       .path = "/slurmdb/{version}/conf",
       .operation = "get_conf",
       .summary = "Show what holds of slurmdbd.conf",
       .handle = write<write_accounting_settings>,
       .reply = accounting_settings_reply,
       .first_version = 45},
  };
  return routes;
}

}  // namespace sluice::api
