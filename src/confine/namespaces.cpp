#include "confine/namespaces.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <tuple>

#include "base/byte_lock.h"
#include "base/file.h"
#include "base/paths.h"
#include "base/site_program.h"
#include "base/text.h"
#include "confine/cgroup.h"
#include "wire/codec.h"

namespace sluice::confine {
namespace {

constexpr std::string_view kMade = "\n";

sigset_t awaited_signals() {
  sigset_t signals;
  ::sigemptyset(&signals);
  ::sigaddset(&signals, SIGTERM);
  ::sigaddset(&signals, SIGCHLD);
  ::sigaddset(&signals, SIGPIPE);
  return signals;
}

class Keeper {
 public:
  Keeper(int file, NamespaceRequest request) : file_(file), request_(std::move(request)) {}

  Result<> make() {
    const NamespaceSettings& settings = request_.settings;
    SLUICE_TRY(make_backing_folders(request_));
    SLUICE_TRY(run(settings.init_script, kSetUpScriptTimeout));
    SLUICE_TRY(start_holder());
    request_.variables.push_back(format("SLURM_NS_PID={}", holder_));
    request_.variables.push_back("SLURM_NS=" + namespace_path(holder_, "mnt"));
    if (settings.own_users) SLUICE_TRY(map_users());
    SLUICE_TRY(run(settings.clone_script, settings.clone_script_wait));
    return lock_byte(file_, kReadyByte);
  }

  Result<> run_epilog() const { return run(request_.settings.clone_epilog, request_.settings.clone_epilog_wait); }

  // rm follows no link, and copes with any depth.
  Result<> clear() const {
    if (holder_ > 0) {
      ::kill(holder_, SIGKILL);
      ::waitpid(holder_, nullptr, 0);
    }
    for (const PrivateFolder& folder : request_.settings.folders) {
      const std::string own = job_folder(request_, folder);
      if (!exists(own) || !make_guarded_folders(own)) continue;
      const auto removed =
          run_site_program({.command = {"/bin/rm", "-rf", "--one-file-system", "--", own}, .timeout = kRemovalTimeout});
      if (!removed.succeeded()) return fail(removed.explanation());
    }
    return {};
  }

 private:
  Result<> run(const std::string& script, Seconds timeout) const {
    if (script.empty()) return {};
    const auto result = run_site_program({.command = {script}, .variables = request_.variables, .timeout = timeout});
    return result.succeeded() ? Result<>() : fail(result.explanation());
  }

  Result<> map_users() const {
    if (!request_.settings.user_script.empty()) return run(request_.settings.user_script, kSetUpScriptTimeout);
    for (const auto* map : {"uid_map", "gid_map"})
      SLUICE_TRY(write_setting(format("/proc/{}", holder_), map, "0 0 4294967295"));
    return {};
  }

  Result<> start_holder() {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) return fail_errno("pipe");
    const UniqueFd answer(ends[0]);
    const UniqueFd own_pids(::open("/proc/self/ns/pid", O_RDONLY | O_CLOEXEC));
    if (request_.settings.own_pids && ::unshare(CLONE_NEWPID) != 0) return fail_errno("cannot make a PID namespace");
    holder_ = ::fork();
    if (holder_ == 0) hold(ends[1]);
    ::close(ends[1]);
    if (request_.settings.own_pids && ::setns(own_pids.get(), CLONE_NEWPID) != 0) return fail_errno("setns");
    if (holder_ < 0) return fail_errno("fork");
    const std::string said = read_all(answer.get()).value_or("");
    if (said == kMade) return {};
    return fail(said.empty() ? "the process that holds the namespaces has died" : said);
  }

  // The mounts come before any user namespace, so that nothing in that has power over them.
  Result<> enter() const {
    if (::unshare(CLONE_NEWNS) != 0) return fail_errno("cannot make a mount namespace");
    SLUICE_TRY(mount_private_folders(request_));
    if (request_.settings.own_users && ::unshare(CLONE_NEWUSER) != 0) return fail_errno("cannot make a user namespace");
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    return lock_byte(file_, kHolderByte);
  }

  // As the first process of a PID namespace it inherits the job's orphans.
  [[noreturn]] void hold(int answer) const {
    ::close(STDIN_FILENO);
    const auto entered = enter();
    if (!write_all(answer, entered ? std::string(kMade) : describe(entered.error())) || !entered) ::_exit(1);
    ::close(answer);
    const sigset_t signals = awaited_signals();
    while (true) {
      const int number = ::sigwaitinfo(&signals, nullptr);
      while (number == SIGCHLD && ::waitpid(-1, nullptr, WNOHANG) > 0) {
      }
    }
  }

  int file_;
  NamespaceRequest request_;
  pid_t holder_ = 0;
};

int answer(const Result<>& result) {
  if (!result) std::ignore = write_all(STDIN_FILENO, describe(result.error()));
  ::shutdown(STDIN_FILENO, SHUT_WR);
  return result ? 0 : 1;
}

}  // namespace

std::string namespace_path(pid_t holder, std::string_view kind) { return format("/proc/{}/ns/{}", holder, kind); }

std::optional<int> run_namespace_tool(std::span<const std::string> arguments) {
  if (arguments.size() != 2 || (arguments[0] != kKeepTool && arguments[0] != kClearTool)) return std::nullopt;
  const std::string& path = arguments[1];
  ::prctl(PR_SET_PDEATHSIG, 0);
  ::umask(022);
  const sigset_t signals = awaited_signals();
  ::sigprocmask(SIG_BLOCK, &signals, nullptr);
  const UniqueFd file(::open(path.c_str(), O_RDWR | O_CLOEXEC));
  if (!file) return answer(fail_errno(path));
  if (const auto locked = lock_byte(file.get(), kKeeperByte); !locked) return answer(locked);
  auto request = wire::decode<NamespaceRequest>(read_all(file.get()).value_or(""));
  if (!request) return answer(fail(request.error()));

  Keeper keeper(file.get(), std::move(*request));
  if (arguments[0] == kKeepTool && answer(keeper.make()) == 0) {
    while (::sigwaitinfo(&signals, nullptr) != SIGTERM) {
    }
    if (const auto ran = keeper.run_epilog(); !ran)
      std::ignore =
          replace_file(path + std::string(kFailureSuffix), describe(ran.error()), 0600, Durability::ProcessCrash);
  }
  const auto cleared = keeper.clear();
  if (cleared) ::unlink(path.c_str());
  return answer(cleared);
}

}  // namespace sluice::confine
