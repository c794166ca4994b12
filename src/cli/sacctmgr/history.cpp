// The commands that change history: modify job, and archive.
#include <algorithm>

#include "accounting/spelling.h"
#include "base/file.h"
#include "base/process.h"
#include "base/time.h"
#include "cli/query/common.h"
#include "cli/sacctmgr/shell.h"
#include "model/purge_age.h"

namespace sluice::cli::sacctmgr {
namespace {

using accounting::spells;

std::optional<std::string> take_value(Specification& given, std::string_view spellings) {
  std::optional<std::string> value;
  std::erase_if(given.set, [&](const Term& term) {
    const bool taken = spells(spellings, term.key) && term.op == Term::Operator::Set;
    if (taken) value = term.value;
    return taken;
  });
  return value;
}

Result<Amendment> take_amendment(Specification& given) {
  if (given.set.empty()) return fail("You didn't give me anything to set");
  Amendment amendment{.comment = take_value(given, "Co/mment DerivedExitS/tring DerivedES"),
                      .extra = take_value(given, "Ex/tra"),
                      .admin_comment = take_value(given, "Ad/minComment"),
                      .system_comment = take_value(given, "Sy/stemComment"),
                      .wckey = take_value(given, "N/ewWCKey")};
  if (const auto text = take_value(given, "DerivedExitC/ode DerivedEC")) {
    const auto status = parse_number<std::uint16_t>(*text);
    if (!status) return fail(format("Invalid DerivedExitCode: {}", *text));
    amendment.derived_exit = ExitStatus{static_cast<std::uint32_t>(*status >> 8U), *status & 0x7fU};
  }
  return amendment;
}

Result<wire::AmendJobs> read_amend_request(Client& client, Words words) {
  auto given = Specification::read(words);
  if (const auto clusters = given.take_list("Cl/usters"); !clusters.empty()) {
    SLUICE_TRY(confirm_cluster(client, join(clusters)));
    working_cluster().clear();
  }
  if (given.where.empty()) return fail("Say which jobs, with JobID, User, WCKey, StartTime or EndTime");
  const auto ids = given.take_list("J/obIDs Jobs");
  auto jobs = parse_job_refs(join(ids));
  if (!jobs || (!ids.empty() && jobs->empty())) return fail(format("Invalid job id: {}", join(ids)));
  const auto start = given.take_time("S/tartTime");
  const auto end = given.take_time("E/ndTime");
  if (!start || !end) return fail(start ? end.error() : start.error());
  auto amendment = take_amendment(given);
  if (!amendment) return fail(amendment.error());
  wire::AmendJobs request{
      {.jobs = std::move(*jobs), .users = given.take_list("U/sers"), .wckeys = given.take_list("W/CKeys")},
      *start,
      *end != 0 ? *end : kForever,
      std::move(*amendment)};
  SLUICE_TRY(given.finish());
  return request;
}

struct KindWords {
  RecordKind kind;
  std::string_view flag;
  std::string_view age;
};

constexpr KindWords kKinds[] = {
    {RecordKind::Event, "E/vents", "PurgeE/ventAfter"},
    {RecordKind::Job, "J/obs", "PurgeJ/obAfter"},
    {RecordKind::Reservation, "R/eservations Resvs Resv", "PurgeR/esvAfter"},
    {RecordKind::Step, "St/eps", "PurgeSt/epAfter"},
    {RecordKind::Transaction, "T/XN", "PurgeT/XNAfter"},
    {RecordKind::Usage, "U/sage", "PurgeU/sageAfter"},
};

// The controller has another working folder.
std::string absolute_path(std::string_view path) { return resolve_path(current_folder().value_or("/"), path); }

Result<PurgeAge> read_age(std::string_view text) {
  const auto age = parse_purge_age(text);
  if (!age) return fail(format("Invalid age {}: expected {}", text, kPurgeAgeForm));
  return *age;
}

Result<int> dump_archive(Shell& shell, Specification given) {
  wire::DumpArchive request;
  for (const auto& [kind, flag, age_key] : kKinds) {
    if (given.take_flag(flag)) request.policy.archived.push_back(kind);
    if (const auto text = take_value(given, age_key)) {
      const auto age = read_age(*text);
      if (!age) return fail(age.error());
      request.policy.rules.push_back({kind, *age});
    }
  }
  const bool suspensions = given.take_flag("Su/spend");
  if (take_value(given, "PurgeSu/spendAfter") || suspensions)
    shell.say(" Suspensions are part of their job's record, and go with it.");
  if (take_value(given, "Sc/ript")) return fail("Script is not supported: archives are always files");
  if (const auto folder = take_value(given, "D/irectory")) request.policy.folder = absolute_path(*folder);
  SLUICE_TRY(given.finish());
  if (!shell.immediate) print("This may result in loss of accounting database records (if Purge* options enabled).\n");
  const auto confirmed = shell.confirm();
  if (!confirmed || !*confirmed) return confirmed ? Result<int>(0) : fail(confirmed.error());
  const auto report = shell.client.ask<wire::ArchiveReport>(request);
  if (!report) return fail(format("Problem dumping archive: {}", describe(report.error())));
  for (const auto& file : report->files) shell.say(" Wrote " + printable(file));
  shell.say(format(" Purged {} records", report->records));
  return 0;
}

Result<int> load_archive(Shell& shell, Specification given) {
  if (take_value(given, "I/nsert")) return fail("Insert is not supported: SQL is never taken from users");
  auto file = take_value(given, "F/ile");
  if (!file && given.bare.size() == 1) file = std::exchange(given.bare, {}).front();
  SLUICE_TRY(given.finish());
  if (!file) return fail("No archive file given to recover.");
  const auto report = shell.client.ask<wire::ArchiveReport>(wire::LoadArchive{absolute_path(*file)});
  if (!report) return fail(format("Problem loading archive file: {}", describe(report.error())));
  shell.say(format(" Loaded {} records; {} were there already", report->records, report->already_there));
  return 0;
}

}  // namespace

Result<int> modify_jobs(Shell& shell, Words words) {
  // The next command is for the caller's own cluster again.
  Client client;
  auto request = read_amend_request(client, words);
  if (!request) return fail(request.error());
  request->dry_run = !shell.immediate;
  const auto amended = client.ask<wire::AmendedJobs>(*request);
  if (!amended) return fail(amended.error());
  if (amended->jobs.empty()) return shell.say(" Nothing modified"), 1;
  shell.say(" Modified jobs...");
  for (const auto& job : amended->jobs)
    shell.say(format("  {} submitted at {}", job.id, format_instant(job.submit_time)));
  if (!std::exchange(request->dry_run, false)) return 0;
  const auto confirmed = shell.confirm();
  if (!confirmed) return fail(confirmed.error());
  if (*confirmed) SLUICE_TRY(client.ask<wire::AmendedJobs>(*request));
  return 0;
}

Result<int> archive(Shell& shell, Words words) {
  if (!words.empty() && spells("d/ump", words[0]))
    return dump_archive(shell, Specification::read(words.subspan(1), true));
  if (!words.empty() && spells("l/oad", words[0]))
    return load_archive(shell, Specification::read(words.subspan(1), true));
  return fail("No valid entity in archive command\nInput line must include one of dump, load");
}

}  // namespace sluice::cli::sacctmgr
