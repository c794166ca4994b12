#include "confine/roots.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <unistd.h>

#include <algorithm>
#include <functional>
#include <tuple>

#include "base/text.h"
#include "confine/cgroup.h"
#include "confine/systemd.h"
#include "wire/codec.h"

namespace sluice::confine {
namespace {

constexpr std::string_view kRootsFile = "cgroups";
constexpr std::string_view kDaemonGroup = "daemon";
// For a daemon that has just ended to let go, and for killed processes to leave.
constexpr int kTries = 40;
constexpr useconds_t kPauseUs = 5000;

bool is_mounted(const std::string& path, long kind) {
  struct statfs system{};
  return ::statfs(path.c_str(), &system) == 0 && system.f_type == kind;
}

bool lists(std::string_view words, std::string_view word) { return std::ranges::count(split(words, " ,"), word) != 0; }

// This process's group for `controller`, which is empty for version 2. Empty if the host has no such controller.
std::string own_group(const CgroupSettings& settings, std::string_view controller) {
  const std::string& top = settings.mount_point;
  const std::string mount =
      controller.empty() ? top.substr(0, top.find_last_not_of('/') + 1) : resolve_path(top, controller);
  if (!is_mounted(mount, controller.empty() ? CGROUP2_SUPER_MAGIC : CGROUP_SUPER_MAGIC)) return {};
  const std::string table = read_file("/proc/self/cgroup").value_or("");
  for (const auto line : split(table, "\n")) {
    const auto [controllers, path] = split_once(split_once(line, ':').after.value_or(""), ':');
    if (!path || (controller.empty() ? !controllers.empty() : !lists(controllers, controller))) continue;
    const std::string group = mount + std::string(*path == "/" ? "" : *path);
    // A container may have only its own group mounted.
    return exists(group) || !std::ranges::binary_search(members(mount), ::getpid()) ? group : mount;
  }
  return {};
}

// Several daemons may share a host, a node's name, and in mount namespaces even their spool's path.
std::string root_name(const RootsRequest& request) {
  struct stat spool{};
  ::stat(request.spool_folder.c_str(), &spool);
  const auto hash = std::hash<std::string>{}(format("{} {} {}", request.spool_folder, spool.st_dev, spool.st_ino));
  return format("sluice-{}-{:08x}", request.node, hash & 0xffffffff);
}

Result<> make_legacy_root(const RootsRequest& request, std::string_view controller, std::string& root) {
  if (exists(root)) return {};
  const std::string own = own_group(request.settings, controller);
  if (own.empty()) return fail(format("{} has no {} controller", request.settings.mount_point, controller));
  root = resolve_path(own, root_name(request));
  SLUICE_TRY(make_group(root));
  // Older kernels do not count a step's memory towards its job's otherwise.
  if (controller == "memory" && read_setting(root, "memory.use_hierarchy") == "0")
    return write_setting(root, "memory.use_hierarchy", "1");
  if (controller != "cpuset") return {};
  for (const auto* file : {"cpuset.cpus", "cpuset.mems"})
    SLUICE_TRY(write_setting(root, file, read_setting(own, file)));
  return write_setting(root, "cgroup.clone_children", "1");
}

Result<> make_legacy_roots(const RootsRequest& request, CgroupRoots& roots) {
  const CgroupSettings& settings = request.settings;
  const bool by_memory = settings.memory || settings.swap || !own_group(settings, "memory").empty();
  SLUICE_TRY(make_legacy_root(request, by_memory ? "memory" : "freezer", roots.tracking));
  if (settings.cores) SLUICE_TRY(make_legacy_root(request, "cpuset", roots.cores));
  if (settings.devices) SLUICE_TRY(make_legacy_root(request, "devices", roots.devices));
  return {};
}

// Those of them that `group` has, and does not yet pass on.
Result<> pass_on_controllers(const std::string& group, const CgroupSettings& settings) {
  auto wanted = settings.extra_controllers;
  if (settings.cores) wanted.emplace_back("cpuset");
  wanted.emplace_back("memory");
  const std::string available = read_setting(group, "cgroup.controllers");
  const std::string passed = read_setting(group, "cgroup.subtree_control");
  for (const std::string& controller : wanted) {
    if (lists(available, controller) && !lists(passed, controller))
      SLUICE_TRY(write_setting(group, "cgroup.subtree_control", "+" + controller));
  }
  return {};
}

Result<> move_beneath(const std::string& group, std::string_view name, pid_t pid) {
  const std::string leaf = resolve_path(group, name);
  SLUICE_TRY(make_group(leaf));
  return move_process(leaf, pid);
}

// Without systemd the daemon's own group is its to manage. Only the top one may both have processes and pass on
// controllers.
Result<> make_root_in_own_group(const RootsRequest& request, std::string& root) {
  if (!exists(root)) root = resolve_path(own_group(request.settings, ""), root_name(request));
  const std::string above(folder_of(root));
  SLUICE_TRY(make_group(root));
  if (pass_on_controllers(above, request.settings)) return {};
  if (std::ranges::any_of(members(above), [&](pid_t pid) { return pid != ::getpid() && pid != request.spawner; }))
    return fail(format("{} has other processes than the node's daemon", above));
  SLUICE_TRY(move_beneath(root, kDaemonGroup, ::getpid()));
  SLUICE_TRY(move_beneath(root, kDaemonGroup, request.spawner));
  return pass_on_controllers(above, request.settings);
}

Result<> make_unified_root(const RootsRequest& request, std::string& root) {
  const CgroupSettings& settings = request.settings;
  if (settings.ignore_systemd || !runs_systemd()) {
    SLUICE_TRY(make_root_in_own_group(request, root));
  } else if (auto scope = join_scope(settings, root_name(request), request.spawner)) {
    root = std::move(*scope);
  } else {
    SLUICE_TRY(settings.ignore_systemd_on_failure ? make_root_in_own_group(request, root) : fail(scope.error()));
  }
  SLUICE_TRY(pass_on_controllers(root, settings));
  const std::string passed = read_setting(root, "cgroup.subtree_control");
  if (settings.cores && !lists(passed, "cpuset")) return fail(format("{} has no cpuset controller", root));
  if ((settings.memory || settings.swap) && !lists(passed, "memory"))
    return fail(format("{} has no memory controller", root));
  return {};
}

CgroupRoots read_roots(int file) {
  ::lseek(file, 0, SEEK_SET);
  auto roots = wire::decode<CgroupRoots>(read_all(file).value_or(""));
  return roots && exists(roots->tracking) ? std::move(*roots) : CgroupRoots{};
}

}  // namespace

CgroupRoots RootsClaim::recall(const std::string& spool_folder) {
  if (!file_) file_.reset(::open(resolve_path(spool_folder, kRootsFile).c_str(), O_RDWR | O_CLOEXEC));
  if (!file_) return {};
  ::flock(file_.get(), LOCK_SH);
  return read_roots(file_.get());
}

Result<CgroupRoots> RootsClaim::make(const RootsRequest& request) {
  const CgroupSettings& settings = request.settings;
  const std::string path = resolve_path(request.spool_folder, kRootsFile);
  if (!file_) file_.reset(::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  if (!file_) return fail_errno(path);
  CgroupRoots roots = recall(request.spool_folder);
  const bool unified = is_mounted(settings.mount_point, CGROUP2_SUPER_MAGIC);
  roots.version = unified ? CgroupVersion::Two : CgroupVersion::One;
  if (settings.version != CgroupVersion::Either && settings.version != roots.version)
    return fail(format("CgroupPlugin names version {}, which {} is not", unified ? 1 : 2, settings.mount_point));
  const auto made = unified ? make_unified_root(request, roots.tracking) : make_legacy_roots(request, roots);
  // After a failure too, so that what was made is cleared away.
  const std::string bytes = wire::encode(roots);
  const bool noted = ::pwrite(file_.get(), bytes.data(), bytes.size(), 0) == std::ssize(bytes) &&
                     ::ftruncate(file_.get(), std::ssize(bytes)) == 0;
  SLUICE_TRY(made);
  if (!noted) return fail_errno(path);
  return roots;
}

void clear_roots(const std::string& spool_folder, bool kill_jobs) {
  const UniqueFd file(::open(resolve_path(spool_folder, kRootsFile).c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) return;
  const auto retry = [](const std::function<bool()>& succeeds) {
    for (int tries = 0; tries < kTries; ++tries, ::usleep(kPauseUs)) {
      if (succeeds()) return true;
    }
    return false;
  };
  const CgroupRoots roots = read_roots(file.get());
  if (!retry([&] { return ::flock(file.get(), LOCK_EX | LOCK_NB) == 0; })) return;
  for (const std::string& group : subgroups(roots.tracking)) {
    if (kill_jobs && file_name_of(group).starts_with(kJobGroupPrefix)) retry([&] { return !kill_tree(group); });
  }
  for (const std::string& root : paths_of(roots)) {
    if (!root.empty()) remove_tree(root);
  }
}

Result<> settle_daemon(const CgroupSettings& settings, const std::string& cpus, Megabytes memory) {
  std::string service = own_group(settings, "");
  if (file_name_of(service) == kDaemonGroup) service = std::string(folder_of(service));
  if (settings.ignore_systemd || !is_delegated_service(service)) return {};
  const std::string group = resolve_path(service, kDaemonGroup);
  SLUICE_TRY(move_beneath(service, kDaemonGroup, ::getpid()));
  for (const pid_t pid : members(service)) std::ignore = move_process(group, pid);
  // A daemon beyond its memory is slowed, and never killed.
  const std::string high = memory != 0 ? std::to_string(memory << 20) : "max";
  for (const auto& [controller, file, value, wanted] :
       {std::tuple{"+cpuset", "cpuset.cpus", cpus + "\n", !cpus.empty()},
        {"+memory", "memory.high", high, memory != 0}}) {
    if (wanted) SLUICE_TRY(write_setting(service, "cgroup.subtree_control", controller));
    if (exists(resolve_path(group, file))) SLUICE_TRY(write_setting(group, file, value));
  }
  return {};
}

}  // namespace sluice::confine
