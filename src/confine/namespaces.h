// A job's namespaces on one node. A keeper process makes them, outlasts the node daemon, and clears up after them. All
// that others need is in one file of the spool: the request, and locks that name the processes.
#pragma once

#include <sys/types.h>

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/confinement.h"

namespace sluice::confine {

// For sluice-supervisor, before that file's path. Each writes any failure to its standard input, and then closes it.
constexpr std::string_view kKeepTool = "--keep-namespaces";
constexpr std::string_view kClearTool = "--clear-namespaces";
// Of a file beside that one, which says why the site's epilog failed.
constexpr std::string_view kFailureSuffix = "-failure";
constexpr Seconds kSetUpScriptTimeout = 60;
constexpr Seconds kRemovalTimeout = 300;

struct NamespaceRequest {
  NamespaceSettings settings;  // With all patterns replaced.
  std::string name;            // Of the job's folder in each base path.
  UserId user = 0;
  std::vector<std::string> variables;        // For the site's scripts.
  std::vector<std::string> visible_folders;  // Sluice's own, which a private folder must not hide.
};

// The bytes of the file that are locked.
constexpr off_t kKeeperByte = 0;  // By the process outside. SIGTERM makes it clear up.
constexpr off_t kHolderByte = 1;  // By the one inside.
constexpr off_t kReadyByte = 2;

// `kind` is "mnt", "pid" or "user".
std::string namespace_path(pid_t holder, std::string_view kind);

// For main(): the exit status, if the arguments are those of a tool above.
std::optional<int> run_namespace_tool(std::span<const std::string> arguments);

// The rest is for the keeper.
std::string job_folder(const NamespaceRequest& request, const PrivateFolder& folder);
Result<> make_backing_folders(const NamespaceRequest& request);
// In a new mount namespace.
Result<> mount_private_folders(const NamespaceRequest& request);

}  // namespace sluice::confine
