#include "store/schema.h"

#include <fcntl.h>
#include <sqlite3.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "base/text.h"
#include "store/backup.h"
#include "store/sqlite.h"

namespace sluice::store {
namespace {

// Entry N takes a store from version N to N + 1. Never edit one that has been released.
// postgres/dialect.h translates them.
// A job's spec is apart from its record: in `spec`, or if it is big, in the row of `specs` that `spec_id` names.
constexpr std::array kMigrations{R"sql(
CREATE TABLE singles (name BLOB PRIMARY KEY, record BLOB NOT NULL) WITHOUT ROWID;
CREATE TABLE jobs (key INTEGER PRIMARY KEY, record BLOB NOT NULL, spec BLOB, spec_id INTEGER);
CREATE TABLE specs (id INTEGER PRIMARY KEY, spec BLOB NOT NULL);
CREATE TABLE blobs (digest BLOB PRIMARY KEY, bytes BLOB NOT NULL);
CREATE TABLE nodes (name BLOB PRIMARY KEY, record BLOB NOT NULL) WITHOUT ROWID;
CREATE TABLE events (id INTEGER PRIMARY KEY, start_time INTEGER NOT NULL, end_time INTEGER NOT NULL, record BLOB NOT NULL);
CREATE INDEX events_by_end ON events (end_time);
CREATE TABLE past_reservations (
  id INTEGER PRIMARY KEY, start_time INTEGER NOT NULL, end_time INTEGER NOT NULL, record BLOB NOT NULL);
CREATE INDEX past_reservations_by_end ON past_reservations (end_time);
CREATE TABLE usage_payers (id INTEGER PRIMARY KEY, record BLOB NOT NULL UNIQUE);
CREATE TABLE usage_charges (id INTEGER PRIMARY KEY, record BLOB NOT NULL UNIQUE);
CREATE TABLE usage_of_queue (key INTEGER PRIMARY KEY, stretches BLOB NOT NULL);
CREATE TABLE usage (
  id INTEGER PRIMARY KEY AUTOINCREMENT, first_time INTEGER NOT NULL, last_end INTEGER NOT NULL,
  is_full INTEGER NOT NULL, stretches BLOB NOT NULL);
CREATE INDEX usage_by_end ON usage (is_full, last_end, first_time);
CREATE TABLE balances (key INTEGER PRIMARY KEY, record BLOB NOT NULL);
CREATE TABLE receipts (serial INTEGER PRIMARY KEY, token BLOB NOT NULL, reply BLOB NOT NULL);
CREATE TABLE account_records (kind INTEGER, key, record BLOB NOT NULL, PRIMARY KEY (kind, key)) WITHOUT ROWID;
CREATE TABLE transactions (id INTEGER PRIMARY KEY AUTOINCREMENT, time INTEGER NOT NULL, record BLOB NOT NULL);
CREATE TABLE steps (
  key INTEGER, attempt INTEGER, id INTEGER, running INTEGER NOT NULL, record BLOB NOT NULL,
  PRIMARY KEY (key, attempt, id)) WITHOUT ROWID;
CREATE INDEX jobs_by_spec ON jobs (spec_id) WHERE spec_id != 0;
CREATE TABLE history (
  place INTEGER PRIMARY KEY,  -- Its key and attempt.
  submit_time INTEGER NOT NULL, end_time INTEGER NOT NULL, uid INTEGER NOT NULL,
  first_key INTEGER NOT NULL, task INTEGER NOT NULL,  -- Its ListingPlace. The task is negative if there are several.
  record BLOB NOT NULL, spec BLOB, spec_id INTEGER,
  id INTEGER NOT NULL,
  family INTEGER,  -- The id of its array, or of its heterogeneous leader.
  name BLOB NOT NULL,  -- In lower case.
  script BLOB, environment BLOB);
CREATE TABLE history_spans (span INTEGER PRIMARY KEY, first_submit INTEGER NOT NULL, last_end INTEGER NOT NULL);
CREATE TABLE history_purged (only INTEGER PRIMARY KEY, last_end INTEGER NOT NULL, highest_id INTEGER NOT NULL);
CREATE TABLE history_users (name BLOB, uid INTEGER, PRIMARY KEY (name, uid)) WITHOUT ROWID;
CREATE INDEX history_by_id ON history (id);
CREATE INDEX history_by_family ON history (family, place, task) WHERE family IS NOT NULL;
CREATE INDEX history_by_name ON history (name);
CREATE INDEX history_by_user ON history (uid, place, submit_time, end_time);
CREATE INDEX history_by_spec ON history (spec_id) WHERE spec_id != 0;
CREATE INDEX history_by_script ON history (script) WHERE script IS NOT NULL;
CREATE INDEX history_by_environment ON history (environment) WHERE environment IS NOT NULL;
)sql",
                                 R"sql(
UPDATE account_records SET key = CAST(printf('%010d', key) AS BLOB) WHERE typeof(key) = 'integer';  -- SQLite only
UPDATE history SET name = substr(name, 1, 1024) WHERE length(name) > 1024;  -- SQLite only
)sql"};

constexpr int kPageBytes = 4096;
// A shorter log means more checkpoints; a longer one, longer ones and a slower start.
constexpr int kLogPages = 1000;
constexpr int kLogBytes = (kLogPages + 100) * kPageBytes;
// Past this, a commit waits for readers to leave the log.
constexpr int kOverdueLogPages = 4 * kLogPages;

struct FileSystem {
  std::uint32_t magic;
  std::string_view name;
};
constexpr std::array<FileSystem, 14> kNetworkFileSystems{{
    {0x6969, "NFS"},
    {0x517b, "SMB"},
    {0xff534d42, "SMB"},
    {0xfe534d42, "SMB"},
    {0x0bd00bd0, "Lustre"},
    {0x47504653, "GPFS"},
    {0x00c36400, "Ceph"},
    {0x5346414f, "AFS"},
    {0x6b414653, "AFS"},
    {0x19830326, "BeeGFS"},
    {0xaad7aaea, "PanFS"},
    {0x01161970, "GFS2"},
    {0x7461636f, "OCFS2"},
    {0x18031977, "Weka"},
}};

Result<> check_file_system(const std::string& folder) {
  struct statfs status{};
  if (::statfs(folder.c_str(), &status) != 0) return fail_errno(folder);
  for (const auto& [magic, name] : kNetworkFileSystems) {
    if (static_cast<std::uint32_t>(status.f_type) != magic) continue;
    return fail(format("{} is on {}, and the store is safe only on a local disk", folder, name));
  }
  return {};
}

// A failed checkpoint loses nothing: the commit is in the log.
int checkpoint_when_due(void* /*context*/, sqlite3* handle, const char* name, int pages) {
  const bool waits = pages >= kOverdueLogPages && !is_being_backed_up(sqlite3_db_filename(handle, name));
  const int mode = waits ? SQLITE_CHECKPOINT_RESTART : SQLITE_CHECKPOINT_PASSIVE;
  if (pages >= kLogPages) sqlite3_wal_checkpoint_v2(handle, name, mode, nullptr, nullptr);
  return SQLITE_OK;
}

// Syncing a file that has grown also commits the file system's journal, which takes several times as long. So the log
// gets its full length now. SQLite ignores zeros after the last frame.
void lengthen_log(Database& database) {
  sqlite3_file* log = nullptr;
  sqlite3_int64 length = 0;
  sqlite3_file_control(handle_of(database), "main", SQLITE_FCNTL_JOURNAL_POINTER, static_cast<void*>(&log));
  if (log == nullptr || log->pMethods == nullptr || log->pMethods->xFileSize(log, &length) != SQLITE_OK) return;
  const std::array<char, kPageBytes> zeros{};
  for (auto offset = length; offset < kLogBytes; offset += kPageBytes) {
    if (log->pMethods->xWrite(log, zeros.data(), kPageBytes, offset) == SQLITE_OK) continue;
    log->pMethods->xTruncate(log, length);
    return;
  }
}

}  // namespace

Migrations migrations() { return kMigrations; }

bool exists(const std::string& path) { return ::access(path.c_str(), F_OK) == 0; }

Result<> sync_to_disk(const std::string& path) {
  const UniqueFd fd(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!fd || ::fsync(fd.get()) != 0) return fail_errno(path);
  return {};
}

Result<UniqueFd> claim_file(const std::string& path) {
  SLUICE_TRY(check_file_system(std::string(folder_of(path))));
  // A file of its own, since closing any descriptor of the database would drop SQLite's locks.
  UniqueFd lock(::open((path + ".lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600));
  if (!lock) return fail_errno(path + ".lock");
  if (::flock(lock.get(), LOCK_EX | LOCK_NB) != 0) {
    return errno == EWOULDBLOCK ? fail(format("{} is in use by another controller", path)) : fail_errno(path);
  }
  // SQLite gives its other files this one's mode.
  const UniqueFd file(::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  if (!file || ::fchmod(file.get(), 0600) != 0) return fail_errno(path);
  return lock;
}

Result<Database> open_for_writing(const std::string& path) {
  auto database = open_file(path, Database::Access::Write);
  if (!database) return database;
  const auto version = read_version(*database, kMigrations);
  if (!version) return fail(version.error());
  SLUICE_TRY(database->run_script(
      format("PRAGMA page_size = {}; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON;"
             "PRAGMA temp_store = MEMORY; PRAGMA journal_size_limit = {}",
             kPageBytes, 2 * kLogBytes)));
  sqlite3_wal_hook(handle_of(*database), checkpoint_when_due, nullptr);
  SLUICE_TRY(migrate(*database, *version, kMigrations));
  // Where the store has just been switched to WAL mode, as after an import, only a read opens the log.
  SLUICE_TRY(database->number("SELECT count(*) FROM sqlite_schema"));
  lengthen_log(*database);
  return database;
}

}  // namespace sluice::store
