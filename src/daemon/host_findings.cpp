#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include "base/time.h"
#include "daemon/findings.h"
#include "daemon/host_verbs.h"
#include "daemon/running.h"

namespace sluice::daemon {
namespace {

constexpr std::uint64_t kLeastFreeBytes = 256 << 20;
constexpr std::uint64_t kLeastFreeFiles = 1000;
constexpr const char* kCgroups = "/sys/fs/cgroup";

std::vector<Daemon> daemons_of(const ClusterFolder& folder, const Setup& setup) {
  if (setup.joined) return {node_daemon(setup.node_name)};
  auto daemons = folder.known_nodes();
  daemons.insert(daemons.begin(), the_controller());
  return daemons;
}

}  // namespace

Findings check_daemons(const ClusterFolder& folder, const Setup& setup) {
  // Of several nodes here, one may have left the configuration; the controller knows which it misses.
  std::vector<Daemon> needed;
  if (!setup.joined) needed.push_back(the_controller());
  if (!setup.node_name.empty()) needed.push_back(node_daemon(setup.node_name));
  std::vector<Finding> findings;
  for (const auto& daemon : needed) {
    if (!running(folder, {daemon}).empty()) continue;
    findings.push_back({format("{} does not run", describe(daemon)),
                        format("Read the end of {} or of the journal, and start it with systemctl or 'sluice up'.",
                               setup.log_of(daemon))});
  }
  return findings;
}

Findings check_own_keys(const ClusterFolder& folder, const Setup& setup) {
  std::vector<Finding> findings;
  const auto keys = folder.file("keys");
  if (struct stat status{}; ::stat(keys.c_str(), &status) == 0 && (status.st_mode & (S_IRWXG | S_IRWXO)) != 0)
    findings.push_back({format("other users can enter {}", keys), "Give it mode 0700."});
  if (!setup.joined) {
    if (::access(folder.authority_path().c_str(), F_OK) != 0)
      findings.push_back(
          {format("{} is missing", folder.authority_path()), "Put your copy back, or all hosts must join again."});
    return findings;
  }
  const auto rejoin = format("Join again, with a token from 'sluice hosts token --name {}'.", setup.node_name);
  const auto credentials = net::load_credentials(folder.credentials_path(node_daemon(setup.node_name)));
  if (!credentials) {
    findings.push_back({describe(credentials.error()), rejoin});
  } else if (const auto end = net::expiry_of(**credentials); end < wall_clock()) {
    findings.push_back(
        {format("this host's certificate ended at {}", format_instant(end)), "Check the clock. " + rejoin});
  }
  return findings;
}

Findings check_cgroups(const ClusterFolder& folder, const Setup& setup) {
  if (std::ranges::count(roles_of(folder, setup), "node") == 0) return fail("this host runs no jobs");
  if (::geteuid() != 0) return fail("only root's daemons confine jobs");
  struct statfs system{};
  const bool unified = ::statfs(kCgroups, &system) == 0 && system.f_type == CGROUP2_SUPER_MAGIC;
  const auto offered = split_copy(read_file(resolve_path(kCgroups, "cgroup.controllers")).value_or(""), " \n");
  std::vector<std::string> missing;
  for (const auto* name : {"cpuset", "memory", "devices"}) {
    const bool is_there = unified ? std::ranges::count(offered, name) != 0 || name == std::string_view("devices")
                                  : ::access(format("{}/{}/tasks", kCgroups, name).c_str(), F_OK) == 0;
    if (!is_there) missing.emplace_back(name);
  }
  std::vector<Finding> findings;
  if (!missing.empty()) {
    findings.push_back(
        {format("{} lacks the controllers {}, so jobs are not held to their shares", kCgroups, join(missing, ", ")),
         "Mount them, remove cgroup_disable= from the kernel's command line, or have the container delegate them."});
  }
  return findings;
}

Findings check_disks(const ClusterFolder& folder, const Setup& setup) {
  std::set<std::string> folders{folder.path()};
  if (!setup.joined && setup.store_url.empty()) folders.emplace(folder_of(setup.store_path));
  for (const auto& daemon : daemons_of(folder, setup)) {
    folders.emplace(folder_of(setup.log_of(daemon)));
    if (!is_controller(daemon)) folders.insert(setup.spool_of(daemon.name));
  }
  std::vector<Finding> findings;
  std::set<dev_t> seen;
  for (const auto& path : folders) {
    struct stat status{};
    struct statfs disk{};
    if (::stat(path.c_str(), &status) != 0 || ::statfs(path.c_str(), &disk) != 0) continue;
    if (!seen.insert(status.st_dev).second) continue;
    const std::uint64_t free_bytes = disk.f_bavail * static_cast<std::uint64_t>(disk.f_bsize);
    const auto trouble = ::access(path.c_str(), W_OK) != 0 ? "cannot be written"
                         : free_bytes < kLeastFreeBytes    ? format("has {} MiB free", free_bytes >> 20)
                         : disk.f_files != 0 && disk.f_ffree < kLeastFreeFiles
                             ? format("has room for {} more files", disk.f_ffree)
                             : "";
    if (!trouble.empty())
      findings.push_back({format("the disk of {} {}", path, trouble),
                          "Make room. On a full disk the controller refuses changes, and a node starts no job."});
  }
  return findings;
}

}  // namespace sluice::daemon
