#include "confine/cgroup.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>

#include "base/file.h"
#include "base/folder.h"
#include "base/held_process.h"
#include "base/text.h"

namespace sluice::confine {
namespace {

// Each takes a descriptor.
constexpr std::size_t kMostHeld = 512;

}  // namespace

bool exists(const std::string& path) { return ::access(path.c_str(), F_OK) == 0; }

Result<bool> make_group(const std::string& group) {
  if (::mkdir(group.c_str(), 0755) == 0) return true;
  if (errno != EEXIST) return fail_errno(group);
  return false;
}

Result<> write_setting(std::string_view group, std::string_view file, std::string_view value) {
  const std::string path = resolve_path(group, file);
  const UniqueFd fd(::open(path.c_str(), O_WRONLY | O_CLOEXEC));
  if (!fd || ::write(fd.get(), value.data(), value.size()) < 0) return fail_errno(path);
  return {};
}

std::string read_setting(std::string_view group, std::string_view file) {
  return std::string(trim(read_file(resolve_path(group, file)).value_or("")));
}

std::optional<std::uint64_t> read_number(std::string_view group, std::string_view file) {
  return parse_number<std::uint64_t>(read_setting(group, file));
}

Result<> move_process(std::string_view group, pid_t pid) {
  return write_setting(group, "cgroup.procs", std::to_string(pid));
}

std::vector<std::string> subgroups(const std::string& group) {
  std::vector<std::string> found;
  struct stat status{};
  // A folder has two links, and one more for each folder in it.
  if (::stat(group.c_str(), &status) != 0 || status.st_nlink == 2) return found;
  for (const std::string& name : list_folder(group)) {
    std::string path = resolve_path(group, name);
    if (::stat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode)) found.push_back(std::move(path));
  }
  return found;
}

std::vector<pid_t> members(const std::string& group) {
  std::vector<pid_t> pids;
  const std::string list = read_setting(group, "cgroup.procs");
  for (const auto word : split(list, "\n")) {
    if (const auto pid = parse_number<pid_t>(word); pid && *pid > 0) pids.push_back(*pid);
  }
  std::ranges::sort(pids);
  return pids;
}

// An id that is still listed once it is held cannot be a stranger's.
void kill_members(const std::string& group) {
  if (write_setting(group, "cgroup.kill", "1")) return;
  for (auto left = members(group); !left.empty();) {
    std::vector<HeldProcess> held;
    for (; !left.empty() && held.size() < kMostHeld; left.pop_back()) held.emplace_back(left.back());
    const auto listed = members(group);
    for (const HeldProcess& process : held) {
      if (std::ranges::binary_search(listed, process.pid())) process.signal(SIGKILL);
    }
  }
}

bool kill_tree(const std::string& group) {
  bool any = !members(group).empty();
  if (any) kill_members(group);
  for (const std::string& below : subgroups(group)) any |= kill_tree(below);
  return any;
}

bool remove_tree(const std::string& group) {
  for (const std::string& below : subgroups(group)) remove_tree(below);
  return ::rmdir(group.c_str()) == 0 || errno == ENOENT;
}

}  // namespace sluice::confine
