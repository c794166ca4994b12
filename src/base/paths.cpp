#include "base/paths.h"

#include <sys/stat.h>

#include <cerrno>

#include "base/text.h"

namespace sluice {
namespace {

bool is_systems(const struct stat& status) { return status.st_uid < kFirstOrdinaryUser; }

}  // namespace

bool is_within(std::string_view path, std::string_view folder) {
  return format("{}/", path).starts_with(format("{}/", folder.substr(0, folder.find_last_not_of('/') + 1)));
}

Result<> make_guarded_folders(const std::string& path) {
  std::string reached = "/";
  for (const auto name : split(path, "/")) {
    struct stat folder{};
    struct stat entry{};
    if (::stat(reached.c_str(), &folder) != 0) return fail_errno(reached);
    const bool is_open = (folder.st_mode & S_IWOTH) != 0 || ((folder.st_mode & S_IWGRP) != 0 && folder.st_gid != 0);
    const auto unsafe = [folder = reached] { return fail(format("users can change what is in {}", folder)); };
    if (!is_systems(folder) || (is_open && (folder.st_mode & S_ISVTX) == 0)) return unsafe();
    reached.append(reached.size() > 1 ? "/" : "").append(name);
    if (::lstat(reached.c_str(), &entry) != 0) {
      if (::mkdir(reached.c_str(), 0755) == 0) {
        ::chmod(reached.c_str(), 0755);
      } else if (errno != EEXIST) {
        return fail_errno(reached);
      }
      if (::lstat(reached.c_str(), &entry) != 0) return fail_errno(reached);
    }
    // A user can put root's file or link there, by a hard link or a move, but not root's folder.
    if (is_open && (!is_systems(entry) || !S_ISDIR(entry.st_mode))) return unsafe();
  }
  return {};
}

}  // namespace sluice
