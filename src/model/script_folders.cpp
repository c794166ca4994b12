#include "model/script_folders.h"

#include <unistd.h>

#include <algorithm>

#include "base/file.h"
#include "base/folder.h"
#include "base/text.h"

namespace sluice {
namespace {

constexpr mode_t kWidestMode = 0755;

// A link is removed, not followed.
void remove_tree(const std::string& path) {
  if (::unlink(path.c_str()) == 0) return;
  for (const auto& name : list_folder(path)) remove_tree(resolve_path(path, name));
  ::rmdir(path.c_str());
}

}  // namespace

bool stays_inside(std::string_view name) {
  return !name.empty() && !name.starts_with('/') && std::ranges::count(split(name, "/"), "..") == 0;
}

Result<> install_scripts(const std::string& folder, std::span<const SourceFile> files) {
  for (const auto& file : files) {
    if (!file.is_script()) continue;
    if (!stays_inside(file.name)) return fail(format("{} cannot be the name of a script", printable(file.name)));
    const auto path = resolve_path(folder, file.name);
    if (read_file(path) == file.text) continue;
    SLUICE_TRY(make_folders(std::string(folder_of(path)), kWidestMode));
    SLUICE_TRY(replace_file(path, file.text, file.mode & kWidestMode, Durability::ProcessCrash));
  }
  return {};
}

void remove_other_scripts(const std::string& root, std::string_view kept_digest) {
  for (const auto& name : list_folder(root)) {
    if (name != kept_digest) remove_tree(resolve_path(root, name));
  }
}

}  // namespace sluice
