// The mounts that give a job its own /tmp, and the folders behind them.
#include <fcntl.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <utility>

#include "base/file.h"
#include "base/paths.h"
#include "base/text.h"
#include "confine/cgroup.h"
#include "confine/namespaces.h"

namespace sluice::confine {
namespace {

constexpr auto kMountFlags = std::to_array<std::pair<std::string_view, unsigned long>>({
    {"noatime", MS_NOATIME},
    {"nodev", MS_NODEV},
    {"nodiratime", MS_NODIRATIME},
    {"noexec", MS_NOEXEC},
    {"nosuid", MS_NOSUID},
    {"relatime", MS_RELATIME},
    {"ro", MS_RDONLY},
});

bool is_in_memory(const PrivateFolder& folder) { return folder.in_memory || folder.path == "/dev/shm"; }

std::string backing_folder(const NamespaceRequest& request, const PrivateFolder& folder) {
  std::string name = folder.path;
  std::ranges::replace(name, '/', '_');
  return resolve_path(job_folder(request, folder), name);
}

// Opened before any mount can hide it.
Result<UniqueFd> hold_folder(const std::string& path) {
  UniqueFd folder(::open(path.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
  if (!folder) return fail_errno(path);
  return folder;
}

Result<> mount_on(const std::string& target, const std::string& source, const char* type, unsigned long flags,
                  const std::string& data = {}) {
  if (::mount(source.c_str(), target.c_str(), type, flags, data.empty() ? nullptr : data.c_str()) != 0)
    return fail_errno(format("cannot mount {}", target));
  return {};
}

Result<> bind_on(const std::string& target, const UniqueFd& source) {
  return mount_on(target, format("/proc/self/fd/{}", source.get()), nullptr, MS_BIND | MS_REC);
}

Result<> mount_folder(const PrivateFolder& folder, const UniqueFd& source) {
  unsigned long flags = 0;
  std::string data = "mode=1777";
  for (const auto option : split(folder.options, ", ")) {
    const auto* known = std::ranges::find(kMountFlags, option, &decltype(kMountFlags)::value_type::first);
    if (known != kMountFlags.end()) {
      flags |= known->second;
    } else {
      data.append(",").append(option);
    }
  }
  if (is_in_memory(folder)) return mount_on(folder.path, "tmpfs", "tmpfs", flags | MS_NOSUID | MS_NODEV, data);
  SLUICE_TRY(bind_on(folder.path, source));
  if (flags == 0) return {};
  // The options add to those of the disk, which a remount would drop.
  struct statvfs disk{};
  if (::statvfs(folder.path.c_str(), &disk) != 0) return fail_errno(folder.path);
  flags |= disk.f_flag & (ST_RDONLY | ST_NOSUID | ST_NODEV | ST_NOEXEC);
  return mount_on(folder.path, "none", nullptr, MS_REMOUNT | MS_BIND | flags);
}

std::vector<std::string> hidden_folders(const NamespaceRequest& request) {
  std::vector<std::string> hidden;
  auto wanted = request.visible_folders;
  std::ranges::sort(wanted);
  for (std::string& path : wanted) {
    const auto hides = [&](const PrivateFolder& folder) {
      return is_within(path, folder.path) && !is_within(folder.path, path);
    };
    const auto shows = [&](const std::string& other) { return is_within(path, other); };
    if (std::ranges::any_of(request.settings.folders, hides) && std::ranges::none_of(hidden, shows) && exists(path))
      hidden.push_back(std::move(path));
  }
  return hidden;
}

}  // namespace

std::string job_folder(const NamespaceRequest& request, const PrivateFolder& folder) {
  return resolve_path(folder.base_path.empty() ? request.settings.base_path : folder.base_path, request.name);
}

Result<> make_backing_folders(const NamespaceRequest& request) {
  for (const PrivateFolder& folder : request.settings.folders) {
    SLUICE_TRY(make_guarded_folders(folder.path));
    if (is_in_memory(folder)) continue;
    const std::string own = job_folder(request, folder);
    if (const std::string base(folder_of(own)); !request.settings.make_base_path && !exists(base))
      return fail_errno(base);
    const std::string backing = backing_folder(request, folder);
    SLUICE_TRY(make_guarded_folders(backing));
    if (::chmod(own.c_str(), 0700) != 0 || ::chmod(backing.c_str(), 0700) != 0 ||
        ::lchown(backing.c_str(), request.user, 0) != 0) {
      return fail_errno(backing);
    }
  }
  return {};
}

Result<> mount_private_folders(const NamespaceRequest& request) {
  const NamespaceSettings& settings = request.settings;
  SLUICE_TRY(mount_on("/", "none", nullptr, MS_REC | (settings.shared ? MS_SLAVE : MS_PRIVATE)));
  std::vector<UniqueFd> sources;
  for (const PrivateFolder& folder : settings.folders) {
    auto source = is_in_memory(folder) ? UniqueFd() : hold_folder(backing_folder(request, folder));
    if (!source) return fail(source.error());
    sources.push_back(std::move(*source));
  }
  std::vector<std::pair<std::string, UniqueFd>> shown;
  for (std::string& path : hidden_folders(request)) {
    auto source = hold_folder(path);
    if (!source) return fail(source.error());
    shown.emplace_back(std::move(path), std::move(*source));
  }
  for (std::size_t index = 0; index < sources.size(); ++index)
    SLUICE_TRY(mount_folder(settings.folders[index], sources[index]));
  for (const auto& [path, source] : shown) {
    SLUICE_TRY(make_folders(path, 0755));
    SLUICE_TRY(bind_on(path, source));
  }
  if (!settings.own_pids) return {};
  return mount_on("/proc", "proc", "proc", MS_NOSUID | MS_NODEV | MS_NOEXEC);
}

}  // namespace sluice::confine
