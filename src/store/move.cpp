#include "store/move.h"

#include <cstdio>

#include "base/text.h"
#include "store/postgres/claim.h"
#include "store/schema.h"
#include "store/table_copy.h"

namespace sluice::store {
namespace {

std::string moved_name(const Location& location) { return location.file() + ".moved"; }

// A move that was cut off after its commit has only the file left to rename.
Result<> check_is_copy(Database& target, Database& file) {
  const auto tables = tables_in(file);
  const auto same = tables ? have_same_rows(*tables, file, target) : fail(tables.error());
  if (same == false) return fail(format("{} holds a cluster already; give this one an empty database", target.name()));
  return same ? Result<>() : fail(same.error());
}

Result<> copy_unless_there(const Location& location) {
  auto file = open_for_writing(location.file());
  auto target = file ? postgres::open_for_writing(location, std::nullopt) : fail(file.error());
  const auto is_used = target ? holds_cluster(*target) : fail(target.error());
  if (!is_used) return fail(is_used.error());
  SLUICE_TRY(*is_used ? check_is_copy(*target, *file) : copy_file_into(*target, *file));
  // So that the one file has it all.
  return file->run_script("PRAGMA journal_mode = DELETE");
}

}  // namespace

Result<bool> holds_cluster(Database& database) {
  const auto version = read_version(database, migrations());
  if (!version) return fail(version.error());
  const auto records = *version == 0 ? 0 : database.number("SELECT count(*) FROM singles");
  if (!records) return fail(records.error());
  return *records != 0;
}

Result<> copy_file_into(Database& target, Database& file) {
  const auto tables = tables_in(file);
  if (!tables) return fail(tables.error());
  return target.transaction([&]() -> Result<> {
    SLUICE_TRY(copy_tables(*tables, file, target));
    // Its planner would otherwise take the tables for empty.
    for (const auto& table : *tables) SLUICE_TRY(target.run_script("ANALYZE " + table.name));
    return {};
  });
}

Result<std::string> move_to_database(const Location& location) {
  if (!exists(location.file())) return fail(format("there is no {} to move", location.file()));
  const auto claim = claim_file(location.file());
  if (!claim) return fail(claim.error());
  SLUICE_TRY(copy_unless_there(location));
  auto kept = moved_name(location);
  if (::rename(location.file().c_str(), kept.c_str()) != 0) return fail_errno(kept);
  SLUICE_TRY(sync_to_disk(std::string(folder_of(kept))));
  return kept;
}

Result<> check_not_left_behind(const Location& location) {
  if (!location.is_shared()) {
    if (exists(location.file()) || !exists(moved_name(location))) return {};
    return fail(
        format("this cluster's store has moved to PostgreSQL, but StoreUrl is not set. To start anew, delete {}",
               moved_name(location)));
  }
  if (!exists(location.file())) return {};
  return fail(format("StoreUrl is set, but this cluster's store is {}; 'sluice move-store' moves it", location.file()));
}

}  // namespace sluice::store
