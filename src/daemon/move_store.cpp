// sluice move-store
#include "config/config.h"
#include "daemon/launch.h"
#include "daemon/verbs.h"
#include "store/move.h"

namespace sluice::daemon {

Result<> move_store(const ClusterFolder& folder, const Arguments& arguments) {
  const auto lock = folder.has_setup() ? folder.lock() : UniqueFd();
  auto setup = lock ? folder.read_setup() : fail(lock.error());
  const auto loaded = setup ? config::load_for_daemon(setup->config_path) : fail(setup.error());
  if (!loaded) return fail(loaded.error());
  const store::Location target(setup->store_path, loaded->config.store_url);
  if (!target.is_shared()) return fail(format("first name the database with StoreUrl in {}", setup->config_path));
  std::string kept;
  SLUICE_TRY(without_controller(folder, *setup, [&]() -> Result<> {
    auto moved = store::move_to_database(target);
    if (!moved) return fail(format("{}\nNothing is moved.", describe(moved.error())));
    kept = std::move(*moved);
    setup->store_url = target.url();
    return folder.write_setup(*setup);
  }));
  say(arguments,
      format("The store is now in PostgreSQL, and every row has been compared. The old one is kept as {}.", kept));
  return {};
}

}  // namespace sluice::daemon
