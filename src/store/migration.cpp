#include "store/migration.h"

#include "base/text.h"
#include "store/backup.h"

namespace sluice::store {
namespace {

constexpr std::int64_t kApplicationId = 0x536c7563;  // "Sluc"

}  // namespace

Result<std::size_t> read_version(Database& database, Migrations known) {
  const auto application = database.number("PRAGMA application_id");
  if (!application) return fail(application.error());
  const auto version = database.number("PRAGMA user_version");
  if (!version) return fail(version.error());
  if (*application != kApplicationId && database.number("SELECT count(*) FROM sqlite_schema") != 0) {
    return fail(format("{} is not a Sluice store", database.path()));
  }
  if (static_cast<std::size_t>(*version) > known.size()) {
    return fail(format("{} is from a later release: its schema has version {}, and this release knows up to {}",
                       database.path(), *version, known.size()));
  }
  return *version;
}

Result<> migrate(Database& database, std::size_t version, Migrations known) {
  if (version == known.size()) return {};
  if (version != 0) {
    const auto saved = copy_database(database, format("{}.version-{}", database.path(), version), Existing::Replace);
    if (!saved) return fail(format("the store is not upgraded without a backup: {}", describe(saved.error())));
  }
  return database.transaction([&]() -> Result<> {
    for (const char* step : known.subspan(version)) SLUICE_TRY(database.run_script(step));
    return database.run_script(
        format("PRAGMA application_id = {}; PRAGMA user_version = {}", kApplicationId, known.size()));
  });
}

}  // namespace sluice::store
