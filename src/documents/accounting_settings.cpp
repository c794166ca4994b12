#include "documents/accounting_settings.h"

#include <algorithm>

#include "documents/account_listing.h"
#include "model/purge_age.h"
#include "model/retention_settings.h"

namespace sluice::documents {
namespace {

using namespace render;
struct InForce {
  RetentionPolicy retention;
  std::string controller_host;
  bool tracks_wckeys = false;
};
using DbdConfig = const InForce&;

struct Purging {
  PurgeAge age;  // Its count is 0 if they are kept for good.
  bool archived = false;
};

template <PurgeAge::Unit kUnit>
std::uint32_t count_in(const Purging& purging) {
  return purging.age.unit == kUnit ? purging.age.count : 0;
}

const Object<Purging>& purging_schema() {
  using P = const Purging&;
  using enum PurgeAge::Unit;
  static const Object<Purging> schema{
      "slurmdb_purge_units",
      {
          {"set", "Whether they are ever purged", [](P p) { return p.age.count != 0; }},
          {"hours", "The age, if it was given in hours", [](P p) { return count_in<Hours>(p); }},
          {"days", "The age, if it was given in days", [](P p) { return count_in<Days>(p); }},
          {"months", "The age, if it was given in months", [](P p) { return count_in<Months>(p); }},
          {"archive", "Whether they are archived first", [](P p) { return p.archived; }},
      }};
  return schema;
}

template <RecordKind kKind>
Property<InForce> purging(std::string_view name, std::string_view about) {
  return {name, about, purging_schema(), [](DbdConfig config) {
            const auto& rules = config.retention.rules;
            const auto rule = std::ranges::find(rules, kKind, &PurgeRule::kind);
            return Purging{rule != rules.end() ? rule->age : PurgeAge{}, archives(config.retention, kKind)};
          }};
}

const Object<InForce>& accounting_settings_reply_schema() {
  using enum RecordKind;
  constexpr std::string_view kBlank = "Blank: there is no daemon or database of that kind";
  constexpr std::string_view kWithJobs = "They go with their jobs";
  const auto texts = list_of(types::text());
  static const Object<InForce> settings{
      "slurmdbd_conf",
      {
          {"ArchiveDir", "Where archives go; if empty, beside the store",
           [](DbdConfig c) -> auto& { return c.retention.folder; }},
          {"ArchiveScript", "Blank: none is run", types::text()},
          {"CommitDelay", kBlank, types::integer()},
          {"DbdAddr", kBlank, types::text()},
          {"DbdBackupHost", kBlank, types::text()},
          {"DbdHost", "The controller's host", [](DbdConfig c) -> auto& { return c.controller_host; }},
          {"DbdPort", kBlank, types::integer()},
          {"DebugLevel", kBlank, types::text()},
          {"DefaultQOS", kBlank, types::text()},
          {"Flags", kBlank, texts},
          {"LogFile", kBlank, types::text()},
          {"MaxPurgeLimit", kBlank, types::integer()},
          {"MaxQueryTimeRange", kBlank, types::text()},
          {"Parameters", kBlank, texts},
          {"PersistConnFlags", kBlank, texts},
          {"PidFile", kBlank, types::text()},
          purging<Event>("PurgeEventAfter", "Nodes' events"),
          purging<Job>("PurgeJobAfter", "Jobs"),
          purging<Reservation>("PurgeResvAfter", "Past reservations"),
          purging<Step>("PurgeStepAfter", "Steps"),
          purging<Job>("PurgeSuspendAfter", kWithJobs),
          purging<Transaction>("PurgeTXNAfter", "Transactions"),
          purging<Usage>("PurgeUsageAfter", "Sums of usage"),
          purging<Job>("PurgeJobScriptAfter", kWithJobs),
          purging<Job>("PurgeJobEnvAfter", kWithJobs),
          {"StorageLoc", kBlank, types::text()},
          {"StoragePassScript", kBlank, types::text()},
          {"StorageUser", kBlank, types::text()},
          {"DebugLevelSyslog", kBlank, types::text()},
          {"TrackWCKey", "Whether jobs get their users' default wckeys", [](DbdConfig c) { return c.tracks_wckeys; }},
          {"TrackSlurmctldDown", "False: the controller's own outages are not recorded", types::boolean()},
      }};
  static const Object<InForce> schema{
      "openapi_slurmdbd_conf_resp",
      {{"slurmdbd_conf", "The settings", settings, [](DbdConfig c) -> auto& { return c; }, kRequired}}};
  return schema;
}

}  // namespace

const Schema& accounting_settings_reply() { return accounting_settings_reply_schema(); }

Result<> write_accounting_settings(wire::Client& client, Reply& reply) {
  const auto config = client.ask<wire::ConfigText>(wire::ShowConfig{});
  SLUICE_TRY(config);
  const auto accounts = fetch_accounts(client, {.entity = Entity::Qos});
  SLUICE_TRY(accounts);
  return reply.write(accounting_settings_reply_schema(), {retention_in(config->settings), config->controller_host,
                                                          accounts->page.own_cluster.tracks_wckeys});
}

}  // namespace sluice::documents
