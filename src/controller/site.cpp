#include "controller/site.h"

#include <unistd.h>

#include "api/policy.h"
#include "base/file.h"
#include "base/hex.h"
#include "base/text.h"
#include "controller/origin.h"
#include "core/privacy.h"
#include "log/log.h"
#include "model/health.h"
#include "model/plugin_settings.h"
#include "net/user_directory.h"
#include "store/store.h"
#include "wire/published_plugins.h"

namespace sluice::controller {
namespace {

constexpr std::size_t kFolderNameBytes = 10;

// Neither the name of slurm.conf nor its folder counts.
std::string digest_of(const Sources& sources, bool (*counts)(const SourceFile&)) {
  std::string all;
  for (const auto& file : sources.files) {
    if (!counts(file)) continue;
    all += format("{}:{}:{}\n", &file == sources.files.data() ? "" : file.name, file.is_script() ? file.mode : 0,
                  store::digest_of(file.text));
  }
  return store::digest_of(all);
}

std::string files_digest(const Sources& sources) {
  return digest_of(sources, [](const SourceFile& file) { return file.kind != SourceKind::Declaration; });
}

Result<Site> make_site(versions::Definition definition, Origin origin) {
  SLUICE_TRY(config::check_for_daemon(definition.loaded));
  origin.digest = digest_of(definition.reading.sources, [](const SourceFile&) { return true; });
  origin.files_digest = files_digest(definition.reading.sources);
  origin.reading = std::move(definition.reading);
  origin.declared = std::move(definition.declared);
  Site site{std::move(definition.loaded.config),
            origin.is_version ? origin.files_digest : store::digest_of(definition.loaded.text)};
  site.origin = std::make_shared<const Origin>(std::move(origin));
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

Result<Site> with_policy(const Options& options, Result<Site> site) {
  auto policy = site ? api::load_policy(site->config, std::string(folder_of(options.store_path))) : fail(site.error());
  SLUICE_TRY(policy);
  policy->admin = site->admin;
  policy->has_private_data = core::has_private_data(site->config);
  site->rest = std::make_shared<const api::Policy>(std::move(*policy));
  return site;
}

}  // namespace

Result<Site> read_site(const std::string& config_path) { return make_site(versions::read_own_files(config_path), {}); }
Result<Site> read_site_to_serve(const Options& options) { return with_policy(options, read_site(options.config_path)); }

Result<Site> read_version_to_serve(const Options& options, Sources sources) {
  const auto scripts = digest_of(sources, [](const SourceFile& file) { return file.is_script(); });
  Origin origin{.is_version = true, .scripts_digest = to_hex(scripts.substr(0, kFolderNameBytes))};
  origin.scripts_folder = resolve_path(options.scripts_folder, origin.scripts_digest);
  auto definition = versions::read_copies(std::move(sources), options.config_path, origin.scripts_folder);
  // A version lies in the store, and so cannot say where that is.
  definition.loaded.config.store_url = options.store_url;
  return with_policy(options, make_site(std::move(definition), std::move(origin)));
}

std::string own_files_digest(const Options& options) {
  return files_digest(versions::read_own_files(options.config_path).reading.sources);
}

void publish_plugins(const Options& options, const Site& site) {
  const auto published = wire::publish_plugins(options.socket_path, host_plugins(site.config).get());
  if (!published) log::error("commands will miss the site's plugins: {}", describe(published.error()));
}

}  // namespace sluice::controller
