#include "config/dbd_file.h"

#include <sys/stat.h>

#include <array>

#include "base/file.h"
#include "config/files.h"
#include "model/privacy.h"
#include "model/purge_age.h"

namespace sluice::config {
namespace {

using D = DbdSettings;
using enum RecordKind;

template <RecordKind Kind>
void store_age(D& settings, const Value& value) {
  std::erase_if(settings.retention.rules, [](const PurgeRule& rule) { return rule.kind == Kind; });
  if (const auto age = parse_purge_age(value.text)) set_rule(settings.retention, {Kind, *age});
}

template <RecordKind Kind>
void store_archived(D& settings, const Value& value) {
  std::erase(settings.retention.archived, Kind);
  if (value.number != 0) settings.retention.archived.push_back(Kind);
}

void store_hidden(D& settings, const Value& value) {
  settings.hidden.clear();
  for (const auto& flag : value.flags) settings.hidden += to_lower(flag.name) + ",";
}

void store_script(D& settings, const Value& value) { settings.has_archive_script = !value.text.empty(); }

constexpr Syntax kAge = plain(Form::PurgeAge);
constexpr Use kNoDaemon = unneeded("the controller keeps the records itself");
constexpr Use kSuspensions = unneeded("suspensions are part of their job's record");

constexpr auto kKeys = std::to_array<Key<D>>({
    {"AllowNoDefAcct", kYesNo, "no", inert("users without a default account")},
    {"AllResourcesAbsolute", kYesNo, "no", inert("default of `Flags=Absolute` for new resources")},
    {"ArchiveDir", kText, "", does("Where archives go. Unset: `archive`, beside the store."),
     set<&D::retention, &RetentionPolicy::folder>},
    {"ArchiveEvents", kYesNo, "no", does("Archives node events before they are purged."), store_archived<Event>},
    {"ArchiveJobs", kYesNo, "no", does("Likewise jobs, with their scripts and environments."), store_archived<Job>},
    {"ArchiveResvs", kYesNo, "no", does("Likewise past reservations."), store_archived<Reservation>},
    {"ArchiveScript", kText, "", inert("archive scripts; with one named, all that is purged is archived in files"),
     store_script},
    {"ArchiveSteps", kYesNo, "no", does("Likewise steps."), store_archived<Step>},
    {"ArchiveSuspend", kYesNo, "", kSuspensions},
    {"ArchiveTXN", kYesNo, "no", does("Likewise `sacctmgr`'s transactions."), store_archived<Transaction>},
    {"ArchiveUsage", kYesNo, "no", does("Likewise `sreport`'s sums."), store_archived<Usage>},
    {"AuthAltParameters", kText, "", kNoDaemon},
    {"AuthAltTypes", kText, "", kNoDaemon},
    {"AuthInfo", kText, "", kNoDaemon},
    {"AuthType", kText, "", kNoDaemon},
    {"CommitDelay", kText, "", kNoDaemon},
    {"CommunicationParameters", kText, "", kNoDaemon},
    {"DbdAddr", kText, "", kNoDaemon},
    {"DbdBackupHost", kText, "", kNoDaemon},
    {"DbdHost", kText, "", kNoDaemon},
    {"DbdPort", kText, "", kNoDaemon},
    {"DebugFlags", kText, "", kNoDaemon},
    {"DebugLevel", kText, "", kNoDaemon},
    {"DebugLevelSyslog", kText, "", kNoDaemon},
    {"DefaultQOS", kText, "", inert("default QOS for clusters that are yet to be added")},
    {"DisableArchiveCommands", kYesNo, "no", unenforced("way to forbid `sacctmgr archive`")},
    {"DisableCoordDBD", kYesNo, "no", unenforced("way to keep coordinators from changing accounts")},
    {"DisableRollups", kYesNo, "", kNoDaemon},
    {"HashPlugin", kText, "", kNoDaemon},
    {"JobPurge", kText, "", kRemoved},
    {"LogFile", kText, "", kNoDaemon},
    {"LogTimeFormat", kText, "", kNoDaemon},
    {"MaxPurgeLimit", kText, "", kNoDaemon},
    {"MaxQueryTimeRange", kText, "", unneeded("a long listing delays nothing else")},
    {"MessageTimeout", kText, "", kNoDaemon},
    {"Parameters", kText, "", inert("parameters for accounting, such as `PreserveCaseUser`")},
    {"PidFile", kText, "", kNoDaemon},
    {"PluginDir", kText, "", kNoDaemon},
    {"PrivateData",
     flags("accounts|account events|event jobs|job reservations|reservation usage users|user all neutral: none "
           "unneeded: nodes|node partitions|partition cloud"),
     "", does("Hides others' records from `sacct`, `sacctmgr` and `sreport`."), store_hidden},
    {"PurgeEventAfter|PurgeEventMonths", kAge, "", does("When node events are purged."), store_age<Event>},
    {"PurgeJobAfter|PurgeJobMonths", kAge, "", does("When jobs are, with their steps."), store_age<Job>},
    {"PurgeJobEnvAfter", kAge, "", inert("purging of scripts or environments before their jobs")},
    {"PurgeJobScriptAfter", kAge, "", inert("purging of scripts or environments before their jobs")},
    {"ArchiveJobEnv", kYesNo, "", unneeded("`ArchiveJobs` covers scripts and environments")},
    {"ArchiveJobScript", kYesNo, "", unneeded("`ArchiveJobs` covers scripts and environments")},
    {"PurgeResvAfter", kAge, "", does("When past reservations are."), store_age<Reservation>},
    {"PurgeStepAfter|PurgeStepMonths", kAge, "", does("When steps are."), store_age<Step>},
    {"PurgeSuspendAfter|PurgeSuspendMonths", kAge, "", kSuspensions},
    {"PurgeTXNAfter|PurgeTXNMonths", kAge, "", does("When `sacctmgr`'s transactions are."), store_age<Transaction>},
    {"PurgeUsageAfter|PurgeUsageMonths", kAge, "", does("When `sreport`'s sums are."), store_age<Usage>},
    {"SlurmUser", kText, "", kNoDaemon},
    {"StepPurge", kText, "", kRemoved},
    {"StorageBackupHost", kText, "", kNoDaemon},
    {"StorageHost", kText, "", kNoDaemon},
    {"StorageLoc", kText, "", kNoDaemon},
    {"StorageParameters", kText, "", kNoDaemon},
    {"StoragePass", kText, "", kNoDaemon},
    {"StoragePassScript", kText, "", kNoDaemon},
    {"StoragePort", kText, "", kNoDaemon},
    {"StorageType", kText, "", kNoDaemon},
    {"StorageUser", kText, "", kNoDaemon},
    {"TCPTimeout", kText, "", kNoDaemon},
    {"TLSParameters", kText, "", kNoDaemon},
    {"TLSType", kText, "", kNoDaemon},
    {"TrackSlurmctldDown", kYesNo, "", kNoDaemon},
    {"TrackWCKey", kYesNo, "no", does("As in `slurm.conf`; either turns it on."), set<&D::track_wckeys>},
});

// These files hold the password of the site's old database, and say what is deleted.
void check_modes(std::uint32_t first_file, Report& report) {
  for (auto file = first_file; file < report.file_count(); ++file) {
    const Place place{file};
    const auto status = report.files().status(report.path_of(place));
    if (!status || (status->mode & (S_IRWXG | S_IRWXO)) == 0) continue;
    report.error(place, format("its mode is {:04o}, but slurmdbd.conf and the files that it includes must have 0600",
                               status->mode & 07777U));
  }
}

}  // namespace

Keys<DbdSettings> dbd_keys() { return kKeys; }

void read_dbd_file(std::string_view folder, ClusterConfig& config, Reader& reader, Report& report) {
  const auto path = resolve_path(folder, "slurmdbd.conf");
  const auto status = report.files().status(path);
  if (!status) return;
  // An ordinary user may check the other files, but no controller may run without this one's policy.
  if (!status->is_readable) return report.unenforced({report.add_file(path)}, "this user cannot read it");
  const auto first_file = static_cast<std::uint32_t>(report.file_count());
  DbdSettings settings;
  reader.read(path, [&](Statement line) {
    apply_entries(dbd_keys(), "slurmdbd.conf", line, settings, report);
    const auto* archive = find_entry(line, "ArchiveDir");
    if (archive != nullptr && !archive->value.starts_with('/'))
      report.error(archive->place, "ArchiveDir must be an absolute path");
  });
  check_modes(first_file, report);
  if (settings.has_archive_script) {
    for (const auto& rule : settings.retention.rules) settings.retention.archived.push_back(rule.kind);
    settings.retention.archived.push_back(Step);
  }
  add_private_data(config.private_records, settings.hidden);
  config.retention = std::move(settings.retention);
  config.accounting.track_wckeys = config.accounting.track_wckeys || settings.track_wckeys;
}

}  // namespace sluice::config
