// Finds or makes the cgroups beneath which a node keeps those of its jobs.
#pragma once

#include <sys/types.h>

#include <array>
#include <string>
#include <string_view>

#include "base/file.h"
#include "model/confinement.h"

namespace sluice::confine {

constexpr std::string_view kJobGroupPrefix = "job_";

// Some may be empty.
inline std::array<std::string, 3> paths_of(const CgroupRoots& roots) {
  return {roots.tracking, roots.cores, roots.devices};
}

struct RootsRequest {
  const CgroupSettings& settings;
  std::string node;
  std::string spool_folder;
  pid_t spawner = 0;  // On version 2 it is moved out of the daemon's service, so that its supervisors outlast that.
};

// While a daemon holds this, no spawner clears the roots away.
class RootsClaim {
 public:
  // The same as before, as long as those exist. It fails if the host lacks a controller that the settings need.
  Result<CgroupRoots> make(const RootsRequest& request);
  // Those that an earlier daemon has left, if any.
  CgroupRoots recall(const std::string& spool_folder);

 private:
  UniqueFd file_;
};

// For a spawner that ends while no daemon runs: removes the groups that have no process.
void clear_roots(const std::string& spool_folder, bool kill_jobs);

// Under systemd, on version 2: moves the daemon beneath its service's group, and keeps it to what is set aside for it.
Result<> settle_daemon(const CgroupSettings& settings, const std::string& cpus, Megabytes memory);

}  // namespace sluice::confine
