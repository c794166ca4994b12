// The scripts that travel with a version.
#include <sys/stat.h>

#include <algorithm>
#include <array>

#include "base/file.h"
#include "config/hook_keys.h"
#include "config/sources.h"
#include "model/script_folders.h"

namespace sluice::config {
namespace {

// Each node is sent them on every new link.
constexpr std::size_t kMaxScriptBytes = 1 << 20;

struct NamedScript {
  std::string_view key;
  std::string pattern;
  SourceKind kind;
};

std::vector<NamedScript> relative_scripts(const ClusterConfig& config) {
  std::vector<NamedScript> scripts;
  for (const auto& [shown, value] : config.shown) {
    const auto key = split_once(shown, '[').before;
    if (value == "(null)" || value.starts_with('/')) continue;
    if (has_name("Prolog|Epilog|TaskProlog|TaskEpilog", key)) scripts.push_back({key, value, SourceKind::NodeScript});
    if (has_name("PrologSlurmctld|EpilogSlurmctld", key)) scripts.push_back({key, value, SourceKind::ControllerScript});
  }
  return scripts;
}

}  // namespace

std::vector<std::string> gather_scripts(const ClusterConfig& config, Files& files) {
  const auto folder = folder_of(config.path);
  std::vector<std::string> faults;
  std::map<std::string, std::size_t> sizes;
  std::size_t total = 0;
  for (const auto& [key, pattern, kind] : relative_scripts(config)) {
    const auto complain = [&](std::string_view why) { faults.push_back(format("{}={}: {}", key, pattern, why)); };
    if (!stays_inside(pattern)) {
      complain("it lies outside the folder of slurm.conf, so it needs an absolute path");
      continue;
    }
    auto paths = files.find(folder, pattern);
    if (paths.empty() && !is_pattern(pattern)) complain("the folder of slurm.conf has no such file");
    if (paths.size() == 1 && (files.status(paths[0]).value_or(Files::Status{}).mode & S_IXUSR) == 0)
      complain("it is not executable");
    if (const std::string home(folder_of(pattern)); pattern.contains('/') && home != ".")
      paths = files.find(folder, home + "/*");
    for (const auto& path : paths) {
      if (!S_ISREG(files.status(path).value_or(Files::Status{}).mode)) continue;
      total -= sizes[path];
      const auto text = files.read(path, kMaxScriptBytes - total);
      total += sizes[path] = text ? text->size() : 0;
      if (text) {
        files.set_kind(path, kind);
      } else if (text.error().code == ErrorCode::TooLarge) {
        complain(format("with {}, the scripts hold more than {} MiB", file_name_of(path), kMaxScriptBytes >> 20));
        return faults;
      } else {
        complain(describe(text.error()));
      }
    }
  }
  return faults;
}

void relocate_scripts(ClusterConfig& config, const Files& files, const std::string& folder) {
  const std::string home(folder_of(config.path));
  HookSettings& hooks = edit_hooks(config);
  for (const auto& script : relative_scripts(config)) {
    if (files.find(home, script.pattern).empty() && !is_pattern(script.pattern)) continue;
    const auto from = resolve_path(home, script.pattern);
    const auto to = resolve_path(folder, script.pattern);
    for (auto* list : {&hooks.prolog, &hooks.epilog, &hooks.controller_prolog, &hooks.controller_epilog})
      std::ranges::replace(*list, from, to);
    for (auto* path : {&config.node.task_prolog, &config.node.task_epilog}) {
      if (*path == from) *path = to;
    }
  }
}

}  // namespace sluice::config
