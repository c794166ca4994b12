#include "kube/pod/shared_root.h"

#include <fcntl.h>
#include <mntent.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <set>
#include <string>

#include "base/file.h"
#include "base/folder.h"
#include "base/text.h"
#include "kube/places.h"

namespace sluice::kube {
namespace {

// Within the shared root: where the container's own is, until it is detached.
constexpr const char* kOutside = "/.sluice/outside";

// Without those that lie beneath another, since a mount brings them along.
std::vector<std::string> own_places() {
  std::set<std::string> all{"/run", "/tmp", kProgramsFolder};
  if (FILE* table = ::setmntent("/proc/self/mounts", "r")) {
    while (const auto* entry = ::getmntent(table)) all.insert(entry->mnt_dir);
    ::endmntent(table);
  }
  all.erase("/");
  all.erase(kSharedRoot);
  std::vector<std::string> tops;
  for (const auto& path : all) {
    if (std::ranges::none_of(tops, [&](const auto& top) { return path.starts_with(top + "/"); })) tops.push_back(path);
  }
  return tops;
}

Result<> bring_in(const std::string& path) {
  const auto source = kOutside + path;
  struct stat status{};
  if (::stat(source.c_str(), &status) != 0) return fail_errno(path);
  SLUICE_TRY(make_folders(S_ISDIR(status.st_mode) ? path : std::string(folder_of(path)), 0755));
  if (::access(path.c_str(), F_OK) != 0 && !UniqueFd(::open(path.c_str(), O_CREAT | O_RDONLY | O_CLOEXEC, 0644)))
    return fail_errno(path);
  if (::mount(source.c_str(), path.c_str(), nullptr, MS_BIND | MS_REC, nullptr) != 0)
    return fail_errno(format("cannot mount {} in the shared root", path));
  return {};
}

}  // namespace

bool is_shared_root_filled() { return ::access(resolve_path(kSharedRoot, kFilledMark).c_str(), F_OK) == 0; }

Result<> enter_shared_root() {
  const auto places = own_places();
  const auto outside = format("{}{}", kSharedRoot, kOutside);
  SLUICE_TRY(make_folders(outside, 0755));
  // First the pivot, so that links in the shared root lead to places within it.
  if (::mount(nullptr, "/", nullptr, MS_REC | MS_SLAVE, nullptr) != 0 ||
      ::syscall(SYS_pivot_root, kSharedRoot, outside.c_str()) != 0 || ::chdir("/") != 0) {
    return fail_errno("cannot enter the shared root, which takes the capability SYS_ADMIN");
  }
  for (const auto& path : places) SLUICE_TRY(bring_in(path));
  if (::umount2(kOutside, MNT_DETACH) != 0) return fail_errno(kOutside);
  // A root from another image lacks these.
  const auto programs = format("{}/bin", kProgramsFolder);
  SLUICE_TRY(make_folders("/usr/local/bin", 0755));
  for (const auto& name : list_folder(programs)) {
    const auto link = resolve_path("/usr/local/bin", name);
    if (::symlink(resolve_path(programs, name).c_str(), link.c_str()) != 0 && errno != EEXIST) return fail_errno(link);
  }
  return {};
}

Result<> adopt_shared_users() {
  for (const std::string path : {"/etc/passwd", "/etc/group"}) {
    const auto link = path + ".shared";
    if (::symlink((kSharedRoot + path).c_str(), link.c_str()) != 0 || ::rename(link.c_str(), path.c_str()) != 0)
      return fail_errno(path);
  }
  return {};
}

}  // namespace sluice::kube
