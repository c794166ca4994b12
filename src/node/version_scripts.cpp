#include "node/version_scripts.h"

#include <utility>

#include "base/file.h"
#include "base/text.h"
#include "log/log.h"
#include "model/hooks.h"
#include "model/script_folders.h"
#include "wire/codec.h"
#include "wire/versions.h"

namespace sluice::node {
namespace {

constexpr std::string_view kFolder = "site-scripts";

}  // namespace

std::optional<wire::VersionTaken> take_version(wire::Welcome& welcome, const std::string& spool_folder, bool is_idle) {
  if (welcome.version.empty()) return std::nullopt;
  const auto version = wire::decode<wire::NodeVersion>(std::exchange(welcome.version, {}));
  if (!version) return wire::VersionTaken{.fault = describe(version.error())};
  const auto root = resolve_path(spool_folder, kFolder);
  const auto& digest = version->scripts_digest;
  if (is_idle) remove_other_scripts(root, digest);
  if (!stays_inside(digest)) return wire::VersionTaken{version->number};

  const auto folder = resolve_path(root, digest);
  const auto installed = install_scripts(folder, version->scripts);
  const auto relocate = [&](std::string& path) {
    if (!path.starts_with(version->scripts_folder + "/")) return;
    // A pattern that matched nothing would pass for success.
    path = folder + (installed ? path.substr(version->scripts_folder.size()) : "/could-not-be-written");
  };
  relocate(welcome.settings.task_prolog);
  relocate(welcome.settings.task_epilog);
  if (welcome.hooks) {
    const auto hooks = std::make_shared<HookSettings>(**welcome.hooks);
    for (auto& path : hooks->prolog) relocate(path);
    for (auto& path : hooks->epilog) relocate(path);
    welcome.hooks = hooks;
  }
  if (installed) return wire::VersionTaken{version->number, digest};
  log::error("the scripts of version {}: {}", version->number, describe(installed.error()));
  return wire::VersionTaken{version->number, "", describe(installed.error())};
}

}  // namespace sluice::node
