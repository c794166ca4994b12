#include "store/backup.h"

#include <fcntl.h>
#include <sqlite3.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>

#include "base/file.h"
#include "base/text.h"
#include "store/move.h"
#include "store/postgres/claim.h"
#include "store/schema.h"
#include "store/sqlite.h"
#include "store/store.h"
#include "store/table_copy.h"
#include "wire/packed_job.h"

namespace sluice::store {
namespace {

std::string lock_of_backups(const std::string& store_path) { return store_path + ".backup-lock"; }

// A file that goes, with all that SQLite and a store make beside it, unless it has been renamed.
class Draft {
 public:
  explicit Draft(const std::string& beside) : path_(beside + ".partial-XXXXXX") {
    made_ = static_cast<bool>(UniqueFd(::mkostemp(path_.data(), O_CLOEXEC)));
  }
  Draft(const Draft&) = delete;
  ~Draft() {
    if (!made_) return;
    for (const char* suffix : {"", "-wal", "-shm", "-journal", ".lock"}) ::unlink((path_ + suffix).c_str());
  }
  explicit operator bool() const { return made_; }
  const std::string& path() const { return path_; }

 private:
  std::string path_;
  bool made_ = false;
};

Result<> copy_pages(Database& source, Database& copy) {
  auto* backup = sqlite3_backup_init(handle_of(copy), "main", handle_of(source), "main");
  if (backup == nullptr) return failure_of(copy, sqlite3_errcode(handle_of(copy)));
  // In one step, since it would start over after each of the controller's commits.
  const int status = sqlite3_backup_step(backup, -1);
  sqlite3_backup_finish(backup);
  return status == SQLITE_DONE ? Result<>() : failure_of(copy, status);
}

Result<> copy_rows(Database& source, Database& copy) {
  return source.transaction([&]() -> Result<> {
    const auto version = read_version(source, migrations());
    SLUICE_TRY(version ? migrate(copy, 0, migrations().first(*version)) : fail(version.error()));
    const auto tables = tables_in(copy);
    return tables ? copy.transaction([&] { return copy_tables(*tables, source, copy); }) : fail(tables.error());
  });
}

Result<> fill(const std::string& path, Database& source) {
  auto copy = open_file(path, Database::Access::Write);
  if (!copy) return fail(copy.error());
  SLUICE_TRY(copy->run_script("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF"));
  return source.location().is_shared() ? copy_rows(source, *copy) : copy_pages(source, *copy);
}

// The copy says that it has a log, as the store does. Without, it can be read from a folder that cannot be written.
Result<> drop_log(const std::string& path) {
  auto copy = open_file(path, Database::Access::Write);
  if (!copy) return fail(copy.error());
  return copy->run_script("PRAGMA journal_mode = DELETE");
}

Result<> check_pages(const std::string& path, const std::string& source) {
  auto copy = open_file(path, Database::Access::Read);
  if (!copy) return fail(copy.error());
  std::string verdict;
  const auto checked = copy->run("PRAGMA integrity_check(1)", {}, [&](const Row& row) -> Result<> {
    verdict = row.bytes(0);
    return {};
  });
  if (checked && verdict == "ok") return {};
  return fail(
      format("the copy of {} is damaged: {}", source, checked ? printable(verdict) : describe(checked.error())));
}

Result<> check_jobs(const StoredState& state) {
  for (const auto& job : state.jobs) SLUICE_TRY(wire::try_unpack(job));
  return {};
}

Result<> check_state(const std::string& path) {
  const auto state = read_store(Location(path));
  return state ? check_jobs(*state) : fail(state.error());
}

// Fails for an empty file too, which would otherwise pass for a store that has nothing yet.
Result<std::pair<Database, std::size_t>> open_source(const Location& location) {
  if (!location.is_shared() && ::access(location.file().c_str(), R_OK) != 0) return fail_errno(location.file());
  auto database = Database::open(location, Database::Access::Read);
  const auto version = database ? read_version(*database, migrations()) : fail(database.error());
  if (!version) return fail(version.error());
  if (*version == 0) return fail(format("{} is not a Sluice store", database->name()));
  return std::pair(std::move(*database), *version);
}

std::string unused_name(const std::string& store_path, std::string_view word) {
  std::string name;
  for (int count = 1; name.empty() || exists(name); ++count) name = format("{}.{}-{}", store_path, word, count);
  return name;
}

// Its log goes with it, since that may hold its last commits.
Result<std::string> set_aside(const std::string& store_path) {
  auto kept = unused_name(store_path, "replaced");
  for (const std::string suffix : {"", "-wal"}) {
    if (::link((store_path + suffix).c_str(), (kept + suffix).c_str()) != 0 && errno != ENOENT) return fail_errno(kept);
  }
  SLUICE_TRY(sync_to_disk(std::string(folder_of(store_path))));
  for (const char* suffix : {"-wal", "-shm"}) {
    if (::unlink((store_path + suffix).c_str()) != 0 && errno != ENOENT) return fail_errno(store_path + suffix);
  }
  return kept;
}

Result<> amend_copy(const std::string& path, const Counters& replaced, const Amendment& amend) {
  auto store = open_store(Location(path));
  const auto state = store ? (*store)->load() : fail(store.error());
  if (!state) return fail(state.error());
  SLUICE_TRY(check_jobs(*state));
  return (*store)->commit(amend(*state, replaced));
}

// Makes of the backup what is to take the store's place.
Result<> prepare_draft(const Draft& draft, const std::string& backup, const Location& location,
                       const Amendment& amend) {
  auto source = open_source(Location(backup));
  if (!source) return fail(source.error());
  const auto old = read_store(location);
  if (!draft) return fail_errno(location.file());
  SLUICE_TRY(copy_database(source->first, draft.path(), Existing::Replace));
  const auto amended = amend_copy(draft.path(), old ? old->counters : Counters{}, amend);
  // An upgrade has copied the draft, of which the backup itself is a copy.
  ::unlink(format("{}.version-{}", draft.path(), source->second).c_str());
  return amended ? drop_log(draft.path()) : amended;
}

Result<std::string> restore_file(const std::string& backup, const Location& location, const Amendment& amend) {
  const auto& store_path = location.file();
  const bool had_store = exists(store_path);
  const auto claim = claim_file(store_path);
  if (!claim) return fail(claim.error());
  const Draft draft(store_path);
  SLUICE_TRY(prepare_draft(draft, backup, location, amend));
  SLUICE_TRY(sync_to_disk(draft.path()));
  auto kept = set_aside(store_path);
  if (!kept) return kept;
  if (::rename(draft.path().c_str(), store_path.c_str()) != 0) return fail_errno(store_path);
  if (!had_store) ::unlink(std::exchange(*kept, "").c_str());
  SLUICE_TRY(sync_to_disk(std::string(folder_of(store_path))));
  return kept;
}

Result<std::string> restore_shared(const std::string& backup, const Location& location, const Amendment& amend) {
  auto target = postgres::open_for_writing(location, std::nullopt);
  const auto is_used = target ? holds_cluster(*target) : fail(target.error());
  if (!is_used) return fail(is_used.error());
  const Draft draft(location.file());
  SLUICE_TRY(prepare_draft(draft, backup, location, amend));
  auto kept = *is_used ? unused_name(location.file(), "replaced") : "";
  if (*is_used) SLUICE_TRY(copy_database(*target, kept, Existing::Refuse));
  auto source = open_file(draft.path(), Database::Access::Read);
  SLUICE_TRY(source ? copy_file_into(*target, *source) : fail(source.error()));
  return kept;
}

}  // namespace

Result<> copy_database(Database& source, const std::string& target, Existing existing,
                       const std::function<Result<>(const std::string&)>& check) {
  if (existing == Existing::Refuse && exists(target))
    return fail(format("{} exists already; --force replaces it", target));
  const Draft draft(target);
  if (!draft) return fail_errno(target);
  SLUICE_TRY(fill(draft.path(), source));
  SLUICE_TRY(drop_log(draft.path()));
  SLUICE_TRY(check_pages(draft.path(), source.name()));
  if (check) SLUICE_TRY(check(draft.path()));
  SLUICE_TRY(sync_to_disk(draft.path()));
  if (::rename(draft.path().c_str(), target.c_str()) != 0) return fail_errno(target);
  return sync_to_disk(std::string(folder_of(target)));
}

Result<> back_up(const Location& location, const std::string& target, Existing existing) {
  const auto& store_path = location.file();
  auto source = open_source(location);
  if (!source) return fail(source.error());
  const UniqueFd lock(::open(lock_of_backups(store_path).c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600));
  if (!lock || TEMP_FAILURE_RETRY(::flock(lock.get(), LOCK_SH)) != 0) return fail_errno(lock_of_backups(store_path));
  auto& [database, version] = *source;
  // The queries that read the state are written for this release's tables.
  return copy_database(database, target, existing, version == migrations().size() ? check_state : nullptr);
}

bool is_being_backed_up(const std::string& store_path) {
  const UniqueFd lock(::open(lock_of_backups(store_path).c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW));
  return lock && ::flock(lock.get(), LOCK_EX | LOCK_NB) != 0;
}

Result<std::string> restore(const std::string& backup, const Location& location, const Amendment& amend) {
  SLUICE_TRY(open_source(Location(backup)));
  return location.is_shared() ? restore_shared(backup, location, amend) : restore_file(backup, location, amend);
}

}  // namespace sluice::store
