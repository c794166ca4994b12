#include "controller/site.h"

#include <pwd.h>
#include <unistd.h>

#include <vector>

#include "base/text.h"
#include "config/config.h"
#include "store/store.h"

namespace sluice::controller {
namespace {

constexpr std::size_t kEntryBytes = 16 << 10;

std::optional<UserId> find_user(const std::string& name) {
  if (name.empty() || name == "root") return std::nullopt;
  passwd entry{};
  passwd* found = nullptr;
  std::vector<char> text(kEntryBytes);
  ::getpwnam_r(name.c_str(), &entry, text.data(), text.size(), &found);
  return found != nullptr ? std::optional(found->pw_uid) : std::nullopt;
}

std::string describe_own_user() {
  passwd entry{};
  passwd* found = nullptr;
  std::vector<char> text(kEntryBytes);
  ::getpwuid_r(::geteuid(), &entry, text.data(), text.size(), &found);
  return format("{}({})", found != nullptr ? found->pw_name : "", ::geteuid());
}

}  // namespace

Result<Site> read_site(const std::string& config_path) {
  auto loaded = config::load_for_daemon(config_path);
  if (!loaded) return fail(loaded.error());
  const auto admin = find_user(loaded->config.admin_user);
  return Site{std::move(loaded->config), store::digest_of(loaded->text), admin, describe_own_user()};
}

}  // namespace sluice::controller
