#include "controller/site.h"

#include <unistd.h>

#include "api/policy.h"
#include "base/file.h"
#include "base/text.h"
#include "config/config.h"
#include "core/privacy.h"
#include "log/log.h"
#include "model/health.h"
#include "model/plugin_settings.h"
#include "net/user_directory.h"
#include "store/store.h"
#include "wire/published_plugins.h"

namespace sluice::controller {

Result<Site> read_site(const std::string& config_path) {
  auto loaded = config::load_for_daemon(config_path);
  if (!loaded) return fail(loaded.error());
  Site site{std::move(loaded->config), store::digest_of(loaded->text)};
  if (const auto& name = site.config.admin_user; !name.empty()) {
    if (const auto admin = net::find_user(name)) site.admin = admin->uid;
  }
  auto& health = edit_health(site.config);
  health.job_uid = ::geteuid();
  health.job_gid = ::getegid();
  health.job_user = net::user_name(::geteuid());
  site.own_user = format("{}({})", net::user_name(::geteuid()), ::geteuid());
  return site;
}

Result<Site> read_site_to_serve(const Options& options) {
  auto site = read_site(options.config_path);
  auto policy = site ? api::load_policy(site->config, std::string(folder_of(options.store_path))) : fail(site.error());
  SLUICE_TRY(policy);
  policy->admin = site->admin;
  policy->has_private_data = core::has_private_data(site->config);
  site->rest = std::make_shared<const api::Policy>(std::move(*policy));
  return site;
}

void publish_plugins(const Options& options, const Site& site) {
  const auto published = wire::publish_plugins(options.socket_path, host_plugins(site.config).get());
  if (!published) log::error("commands will miss the site's plugins: {}", describe(published.error()));
}

}  // namespace sluice::controller
