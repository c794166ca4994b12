#include "confine/systemd.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>

#include "base/file.h"
#include "base/poller.h"
#include "base/process.h"
#include "base/text.h"
#include "confine/cgroup.h"

namespace sluice::confine {
namespace {

constexpr useconds_t kPauseUs = 2000;

// "a-b.slice" lies in "a.slice".
std::string slice_folder(const CgroupSettings& settings) {
  std::string folder = settings.mount_point;
  const std::string& slice = settings.slice;
  for (auto dash = slice.find('-'); dash != std::string::npos; dash = slice.find('-', dash + 1))
    folder = resolve_path(folder, slice.substr(0, dash) + ".slice");
  return resolve_path(folder, slice);
}

// A scope needs a first process. This one says when it runs in it, and ends with its input.
class FirstProcess {
 public:
  FirstProcess() = default;
  FirstProcess(const FirstProcess&) = delete;
  FirstProcess& operator=(const FirstProcess&) = delete;
  ~FirstProcess() {
    if (pid_ == 0) return;
    ::kill(pid_, SIGKILL);
    TEMP_FAILURE_RETRY(::waitpid(pid_, nullptr, 0));
  }

  Result<> start(const CgroupSettings& settings, const std::string& name, Milliseconds deadline) {
    std::vector<std::string> words{"systemd-run",
                                   "--scope",
                                   "--quiet",
                                   "--collect",
                                   "--unit=" + name,
                                   "--slice=" + settings.slice,
                                   "--description=Sluice jobs",
                                   "--property=Delegate=yes",
                                   "--property=TasksMax=infinity",
                                   "/bin/sh",
                                   "-c",
                                   "echo ready; read -r line"};
    std::vector<char*> arguments(words.size() + 1);
    std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
    std::array<int, 2> ends{};
    if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return fail_errno("socketpair");
    socket_.reset(ends[0]);
    posix_spawn_file_actions_t actions;
    ::posix_spawn_file_actions_init(&actions);
    for (int stream = 0; stream <= STDERR_FILENO; ++stream)
      ::posix_spawn_file_actions_adddup2(&actions, ends[1], stream);
    const int error = ::posix_spawnp(&pid_, arguments.front(), &actions, nullptr, arguments.data(), environ);
    ::posix_spawn_file_actions_destroy(&actions);
    ::close(ends[1]);
    if (error != 0) return fail(format("systemd-run: {}", std::strerror(error)));

    std::string said;
    for (std::array<char, 256> chunk; !said.ends_with("ready\n");) {
      pollfd answer{.fd = socket_.get(), .events = POLLIN};
      if (TEMP_FAILURE_RETRY(::poll(&answer, 1, static_cast<int>(std::max<Milliseconds>(deadline - now_ms(), 0)))) <= 0)
        return fail(format("systemd did not start {} within SystemdTimeout", name));
      const auto count = ::read(socket_.get(), chunk.data(), chunk.size());
      if (count <= 0) return fail(format("systemd-run: {}", printable(trim(said))));
      said.append(chunk.data(), count);
    }
    return {};
  }

 private:
  pid_t pid_ = 0;
  UniqueFd socket_;
};

}  // namespace

bool runs_systemd() { return exists("/run/systemd/system"); }

bool is_delegated_service(const std::string& group) {
  if (!group.ends_with(".service") || environment_value("SYSTEMD_EXEC_PID") != std::to_string(::getpid())) return false;
  char delegated = 0;
  return ::getxattr(group.c_str(), "trusted.delegate", &delegated, 1) == 1 && delegated == '1';
}

Result<std::string> join_scope(const CgroupSettings& settings, const std::string& name, pid_t pid) {
  const Milliseconds deadline = now_ms() + settings.systemd_wait_ms;
  const std::string unit = name + ".scope";
  std::string scope = resolve_path(slice_folder(settings), unit);
  const std::string supervisors = resolve_path(scope, "supervisors");
  // systemd is about to remove one that has no process.
  while (read_setting(scope, "cgroup.events").contains("populated 0") && now_ms() < deadline) ::usleep(kPauseUs);
  FirstProcess first;
  if (!exists(scope)) SLUICE_TRY(first.start(settings, unit, deadline));
  SLUICE_TRY(make_group(supervisors));
  SLUICE_TRY(move_process(supervisors, pid));
  return scope;
}

}  // namespace sluice::confine
