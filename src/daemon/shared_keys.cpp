#include "daemon/shared_keys.h"

#include <vector>

#include "api/policy.h"
#include "daemon/verbs.h"
#include "store/move.h"
#include "store/schema.h"

namespace sluice::daemon {

Result<> check_shared_keys(const ClusterFolder& folder, const Setup& setup, const ClusterConfig& config) {
  if (setup.store_url.empty() || config.daemons.controllers.size() < 2) return {};
  auto database = store::Database::open(store_of(setup), store::Database::Access::Read);
  const auto is_used = database ? store::holds_cluster(*database) : fail(database.error());
  if (is_used != true) return is_used ? Result<>() : fail(is_used.error());
  std::vector keys{folder.authority_path()};
  if (config.rest.token_key_path.empty())
    keys.push_back(resolve_path(folder_of(setup.store_path), api::kDefaultKeyName));
  std::erase_if(keys, store::exists);
  if (keys.empty()) return {};
  return fail(format("the cluster's controllers share their keys, so copy these from another: {}", join(keys, ", ")));
}

}  // namespace sluice::daemon
