#include "store/migration.h"

#include "base/text.h"
#include "store/backup.h"

namespace sluice::store {

Result<> check_version(const Database& database, std::size_t version, Migrations known) {
  if (version <= known.size()) return {};
  return fail(format("{} is from a later release: its schema has version {}, and this release knows up to {}",
                     database.name(), version, known.size()));
}

Result<std::size_t> read_version(Database& database, Migrations known) {
  const auto version = database.driver().version();
  if (!version) return fail(version.error());
  if (version->is_foreign) return fail(format("{} is not a Sluice store", database.name()));
  SLUICE_TRY(check_version(database, version->number, known));
  return version->number;
}

Result<> migrate(Database& database, std::size_t version, Migrations known) {
  if (version == known.size()) return {};
  if (version != 0) {
    const auto saved =
        copy_database(database, format("{}.version-{}", database.location().file(), version), Existing::Replace);
    if (!saved) return fail(format("the store is not upgraded without a backup: {}", describe(saved.error())));
  }
  return database.transaction([&]() -> Result<> {
    for (const char* step : known.subspan(version)) SLUICE_TRY(database.run_script(step));
    return database.driver().set_version(known.size());
  });
}

}  // namespace sluice::store
