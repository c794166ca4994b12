#include "controller/site.h"

#include <pwd.h>

#include <vector>

#include "config/config.h"
#include "store/store.h"

namespace sluice::controller {
namespace {

std::optional<UserId> find_user(const std::string& name) {
  if (name.empty() || name == "root") return std::nullopt;
  passwd entry{};
  passwd* found = nullptr;
  std::vector<char> text(64 << 10);
  ::getpwnam_r(name.c_str(), &entry, text.data(), text.size(), &found);
  return found != nullptr ? std::optional(found->pw_uid) : std::nullopt;
}

}  // namespace

Result<Site> read_site(const std::string& config_path) {
  auto loaded = config::load_for_daemon(config_path);
  if (!loaded) return fail(loaded.error());
  const auto admin = find_user(loaded->config.admin_user);
  return Site{std::move(loaded->config), store::digest_of(loaded->text), admin};
}

}  // namespace sluice::controller
