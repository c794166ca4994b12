#include "base/folder.h"

#include <dirent.h>
#include <glob.h>

#include <algorithm>

#include "base/file.h"

namespace sluice {

std::vector<std::string> list_folder(const std::string& path) {
  std::vector<std::string> names;
  DIR* folder = ::opendir(path.c_str());
  if (folder == nullptr) return names;
  while (const dirent* entry = ::readdir(folder)) {
    if (const std::string_view name = entry->d_name; name != "." && name != "..") names.emplace_back(name);
  }
  ::closedir(folder);
  return names;
}

std::vector<std::string> matching_paths(std::string_view folder, const std::string& pattern) {
  std::string escaped_folder;
  for (const char c : folder) {
    if (std::string_view("*?[\\").contains(c)) escaped_folder += '\\';
    escaped_folder += c;
  }
  glob_t found{};
  std::vector<std::string> paths;
  if (::glob(resolve_path(escaped_folder, pattern).c_str(), GLOB_NOSORT, nullptr, &found) == 0) {
    paths.assign(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  }
  ::globfree(&found);
  std::ranges::sort(paths);
  return paths;
}

}  // namespace sluice
