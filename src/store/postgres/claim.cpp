#include "store/postgres/claim.h"

#include <chrono>
#include <thread>
#include <utility>

#include "base/text.h"
#include "store/postgres/driver.h"
#include "store/schema.h"

namespace sluice::store::postgres {
namespace {

// Time for the server to notice that a session's process has died.
constexpr int kLockTries = 50;
constexpr std::chrono::milliseconds kLockPause{20};
// A backend that is told to end first finishes its write to the disk.
constexpr int kEvictions = 30;

#define SLUICE_LOCK_CLASS "1399616867"  // "Sluc"

constexpr const char* kOwnTables[] = {
    "CREATE TABLE store_version AS SELECT 0::bigint AS version",
    "CREATE TABLE lease AS SELECT 0::bigint AS epoch, ''::bytea AS holder, 0 AS backend, now() AS expires, "
    "''::bytea AS successor",
    "CREATE TABLE controllers (name bytea PRIMARY KEY, cluster bytea NOT NULL, backend integer NOT NULL, "
    "seen timestamptz NOT NULL)",
    "CREATE VIEW sessions AS SELECT pid AS backend, objid::bigint AS lock FROM pg_locks WHERE locktype = 'advisory' "
    "AND granted AND classid = " SLUICE_LOCK_CLASS
    " AND objsubid = 2 AND database = (SELECT oid FROM pg_database WHERE datname = current_database())",
    // The settings can change at a reload.
    "CREATE FUNCTION check_term(bigint, bytea) RETURNS void LANGUAGE plpgsql AS $$ BEGIN "
    "IF NOT EXISTS (SELECT FROM lease WHERE epoch = $1 AND holder = $2) THEN "
    "RAISE 'this controller has lost the lease'; END IF; "
    "IF current_setting('fsync') = 'off' THEN RAISE 'fsync has been turned off'; END IF; END $$",
};

Result<> check_settings(Database& database) {
  // Setting it for the session keeps a reload from changing it.
  return database.run(
      "SELECT current_setting('fsync'), set_config('synchronous_commit', current_setting('synchronous_commit'), "
      "false), "
      "current_setting('synchronous_standby_names') != ''",
      {}, [&](const Row& row) -> Result<> {
        if (row.bytes(0) == "off") {
          return fail(format("{} has fsync off, so a power cut would lose jobs; turn it on", database.name()));
        }
        if (row.bytes(1) != "off" && (row.bytes(1) != "local" || row.number(2) == 0)) return {};
        return fail(format("{} has synchronous_commit {}, so a {} would lose jobs; turn it on for this role",
                           database.name(), row.bytes(1), row.bytes(1) == "off" ? "crash" : "promotion"));
      });
}

Result<> create_tables(Database& database) {
  return database.transaction([&]() -> Result<> {
    SLUICE_TRY(database.run("SELECT pg_advisory_xact_lock(" SLUICE_LOCK_CLASS ", ?::integer)",
                            {std::to_underlying(Lock::Creation)}));
    // Another controller may have made them meanwhile. Reading a catalogue brings the session's caches up to date.
    const auto made = database.number(
        "SELECT count(*) FROM pg_tables WHERE schemaname = current_schema() AND tablename = 'store_version'");
    if (made != 0) return made ? Result<>() : fail(made.error());
    for (const char* sql : kOwnTables) SLUICE_TRY(database.run(sql));
    return migrate(database, 0, migrations());
  });
}

Result<bool> evict_writer(Database& database) {
  Result<bool> taken = false;
  for (int tries = 0; tries < kEvictions && taken == false; ++tries) {
    // The transaction checks the term.
    SLUICE_TRY(database.transaction([&] {
      return database.run("SELECT pg_terminate_backend(backend) FROM sessions WHERE lock = ?",
                          {std::to_underlying(Lock::Writer)});
    }));
    taken = take_lock(database, Lock::Writer);
  }
  return taken;
}

Result<bool> be_alone(Database& database) {
  const auto alone = take_lock(database, Lock::Controller);
  return alone == true ? take_lock(database, Lock::Writer) : alone;
}

}  // namespace

Result<bool> take_lock(Database& database, Lock lock, bool shared) {
  const char* sql = shared ? "SELECT pg_try_advisory_lock_shared(" SLUICE_LOCK_CLASS ", ?::integer)"
                           : "SELECT pg_try_advisory_lock(" SLUICE_LOCK_CLASS ", ?::integer)";
  for (int tries = 0; tries < kLockTries; ++tries) {
    const auto taken = database.number(sql, {std::to_underlying(lock)});
    if (!taken) return fail(taken.error());
    if (*taken != 0) return true;
    std::this_thread::sleep_for(kLockPause);
  }
  return false;
}

Result<> prepare_database(Database& database) {
  SLUICE_TRY(check_settings(database));
  const auto version = read_version(database, migrations());
  if (!version) return fail(version.error());
  return *version == 0 ? create_tables(database) : Result<>();
}

Result<Database> open_for_writing(const Location& location, const std::optional<Term>& term) {
  auto database = open_database(location, {.writes = true, .term = term});
  if (!database) return database;
  SLUICE_TRY(prepare_database(*database));
  const auto claimed = term ? evict_writer(*database) : be_alone(*database);
  if (!claimed) return fail(claimed.error());
  if (!*claimed) return fail(format("{} is in use by another controller", database->name()));
  const auto version = read_version(*database, migrations());
  if (!version) return fail(version.error());
  SLUICE_TRY(migrate(*database, *version, migrations()));
  return database;
}

}  // namespace sluice::store::postgres
