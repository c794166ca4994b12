#include "documents/account_records.h"

#include <array>
#include <map>

#include "accounting/selection.h"
#include "documents/instances.h"

namespace sluice::documents {
namespace {

using namespace render;
using All = const RecordListing&;

template <class Record>
Each<Shown<Record>> rows_of(All all, std::vector<const Record*> records) {
  return [&all, records = std::move(records)](const Emit<Shown<Record>>& emit) -> Result<> {
    for (const auto* record : records) SLUICE_TRY(emit({*record, all}));
    return {};
  };
}

Each<Shown<Association>> association_rows(All all) {
  return [&all](const Emit<Shown<Association>>& emit) -> Result<> {
    for (const auto* own : all.associations()) {
      SLUICE_TRY(emit({all.query.own_values_only ? *own : accounting::with_inherited(all.directory, *own), all}));
    }
    return {};
  };
}

template <class Key>
auto associations_by(All all, Key Association::* owner) {
  std::map<Key, std::vector<const Association*>> by_owner;
  for (const auto* association : all.associations()) by_owner[association->*owner].push_back(association);
  return by_owner;
}

template <class Record>
Each<Shown<Record>> owner_rows(All all, const accounting::ByName<Record>& table, std::string Association::* owner) {
  return [&all, &table, owner](const Emit<Shown<Record>>& emit) -> Result<> {
    auto associations = associations_by(all, owner);
    const auto& page = all.page;
    for (std::size_t index = 0; index < page.selected_names.size(); ++index) {
      const auto& name = page.selected_names[index];
      const auto coordinators = index < page.coordinators.size() ? std::string_view(page.coordinators[index]) : "";
      SLUICE_TRY(emit({*table.at(name), all, associations[name], coordinators}));
    }
    return {};
  };
}

Each<Shown<ClusterRecord>> cluster_rows(All all) {
  return [&all](const Emit<Shown<ClusterRecord>>& emit) -> Result<> {
    auto roots = associations_by(all, &Association::cluster);
    for (const auto id : all.page.selected_ids) SLUICE_TRY(emit({*all.directory.cluster(id), all, roots[id]}));
    return {};
  };
}

// A listing of each entity, in Entity's order.
struct Everything {
  std::array<RecordListing, static_cast<std::size_t>(Entity::Wckey) + 1> listings;
};
// NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): the writer holds the row.
All listing_in(All all, Entity /*entity*/) { return all; }
All listing_in(const Everything& all, Entity entity) { return all.listings[static_cast<std::size_t>(entity)]; }

template <class Source>
Property<Source> list_of_entity(Entity entity, Presence presence) {
  using S = const Source&;
  using enum Entity;
  switch (entity) {
    case Cluster:
      return {"clusters", "The clusters", cluster_form(), [](S s) { return cluster_rows(listing_in(s, Cluster)); },
              presence};
    case Account:
      return {"accounts", "The accounts", account_form(),
              [](S s) {
                All all = listing_in(s, Account);
                return owner_rows(all, all.directory.accounts(), &sluice::Association::account);
              },
              presence};
    case User:
      return {"users", "The users", user_form(),
              [](S s) {
                All all = listing_in(s, User);
                return owner_rows(all, all.directory.users(), &sluice::Association::user);
              },
              presence};
    case Qos:
      return {"qos", "The QOS", qos_form(), [](S s) { return rows_of(listing_in(s, Qos), listing_in(s, Qos).qos()); },
              presence};
    case Wckey:
      return {"wckeys", "The wckeys", wckey_form(),
              [](S s) { return rows_of(listing_in(s, Wckey), listing_in(s, Wckey).wckeys()); }, presence};
    default:
      return {"associations", "The associations, parents first", association_form(),
              [](S s) { return association_rows(listing_in(s, Association)); }, presence};
  }
}

const Object<Everything>& everything_schema() {
  const auto list = [](Entity entity) { return list_of_entity<Everything>(entity, {}); };
  static const Object<Everything> schema{
      "openapi_slurmdbd_config_resp",
      {
          list(Entity::Cluster),
          {"tres", "The trackable resources", tres_schema(),
           [](const Everything& all) { return with_first_site_mark(listing_in(all, Entity::Cluster).tres); }},
          list(Entity::Account),
          list(Entity::User),
          list(Entity::Qos),
          list(Entity::Wckey),
          list(Entity::Association),
          {"instances", "Always empty", list_of(instance_form()), until(44)},
      }};
  return schema;
}

}  // namespace

Result<RecordListing> fetch_records(wire::Client& client, RecordQuery query) {
  auto fetched = fetch_accounts(client, query.request);
  SLUICE_TRY(fetched);
  auto tres = number_tres(fetched->page.own_cluster.tracked);
  auto usage = query.usage_period ? UsageOfRecords::fetch(client, query.request.entity, *query.usage_period, tres)
                                  : UsageOfRecords();
  SLUICE_TRY(usage);
  return RecordListing{std::move(*fetched), std::move(query), std::move(tres), std::move(*usage)};
}

std::size_t count_of(const RecordListing& listing) {
  const auto& page = listing.page;
  if (listing.query.request.entity == Entity::Association) return page.selected_associations.size();
  return page.selected_names.size() + page.selected_ids.size();
}

const Object<RecordListing>& records_reply(Entity entity) {
  static const auto replies = [] {
    std::map<Entity, Object<RecordListing>> made;
    for (const auto& [one, name] : {std::pair(Entity::Cluster, "openapi_clusters_resp"),
                                    {Entity::Account, "openapi_accounts_resp"},
                                    {Entity::User, "openapi_users_resp"},
                                    {Entity::Association, "openapi_assocs_resp"},
                                    {Entity::Qos, "openapi_slurmdbd_qos_resp"},
                                    {Entity::Wckey, "openapi_wckey_resp"}}) {
      made.emplace(one, Object<RecordListing>{name, {list_of_entity<RecordListing>(one, kRequired)}});
    }
    return made;
  }();
  return replies.at(entity);
}

Result<> write_records(const RecordListing& listing, Reply& reply) {
  return reply.write(records_reply(listing.query.request.entity), listing);
}

const Schema& all_records_reply() { return everything_schema(); }

Result<> write_all_records(wire::Client& client, Reply& reply) {
  Everything all;
  for (const auto entity :
       {Entity::Cluster, Entity::Account, Entity::User, Entity::Association, Entity::Qos, Entity::Wckey}) {
    // Each fact comes once, so that a dump that was edited does not contradict itself.
    auto listing = fetch_records(client, {{.entity = entity, .with_coordinators = entity == Entity::Account}});
    SLUICE_TRY(listing);
    all.listings[static_cast<std::size_t>(entity)] = std::move(*listing);
  }
  return reply.write(everything_schema(), all);
}

}  // namespace sluice::documents
