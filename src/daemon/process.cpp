#include "daemon/process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <set>

#include "base/text.h"

namespace sluice::daemon {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

constexpr std::chrono::seconds kKillPatience{30};

// `is_wanted` is asked again once the process is held, since the id may have changed hands just before.
std::optional<Process> hold(pid_t pid, const auto& is_wanted) {
  if (pid <= 0 || !is_wanted(pid)) return std::nullopt;
  Process process{pid, UniqueFd(static_cast<int>(::syscall(SYS_pidfd_open, pid, 0)))};
  if (!process.handle || !is_wanted(pid)) return std::nullopt;
  return process;
}

pid_t lock_holder(int fd) {
  struct flock lock{.l_type = F_WRLCK};
  return ::fcntl(fd, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK ? lock.l_pid : 0;
}

std::vector<pid_t> all_pids() {
  std::vector<pid_t> pids;
  std::error_code error;
  for (const auto& entry : fs::directory_iterator("/proc", error)) {
    if (const auto pid = parse_number<pid_t>(entry.path().filename().native())) pids.push_back(*pid);
  }
  return pids;
}

// The first number on that line of /proc/PID/status.
std::optional<std::uint32_t> status_number(pid_t pid, std::string_view field) {
  const auto status = read_file(format("/proc/{}/status", pid)).value_or("");
  for (const auto line : split(status, "\n")) {
    if (const auto words = split(line, ":\t"); words.size() > 1 && words[0] == field) {
      return parse_number<std::uint32_t>(words[1]);
    }
  }
  return std::nullopt;
}

bool is_supervisor(pid_t pid, const std::vector<std::string>& spool_folders) {
  std::error_code error;
  // A program that has been replaced on disk reads "NAME (deleted)".
  const auto program = fs::read_symlink(format("/proc/{}/exe", pid), error).filename().string();
  if (split_once(program, ' ').before != kSupervisorProgram || status_number(pid, "Uid") != ::geteuid()) return false;
  const auto command_line = read_file(format("/proc/{}/cmdline", pid)).value_or("");
  return std::ranges::any_of(split(command_line, std::string_view("\0", 1)), [&](std::string_view argument) {
    return std::ranges::any_of(
        spool_folders, [&](const auto& spool) { return argument == spool || argument.starts_with(spool + '/'); });
  });
}

// Stops each one that it finds, so that none can fork out of reach.
std::vector<Process> freeze_descendants(std::set<pid_t> family) {
  const auto is_child = [&](pid_t pid) {
    return !family.contains(pid) && family.contains(static_cast<pid_t>(status_number(pid, "PPid").value_or(0)));
  };
  std::vector<Process> frozen;
  for (std::size_t known = 0; known != family.size();) {
    known = family.size();
    for (const auto pid : all_pids()) {
      auto child = hold(pid, is_child);
      if (!child) continue;
      child->signal(SIGSTOP);
      family.insert(pid);
      frozen.push_back(std::move(*child));
    }
  }
  return frozen;
}

}  // namespace

void normalise_process() {
  ::umask(022);
  std::signal(SIGCHLD, SIG_DFL);
  if (rlimit files{}; ::getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = std::min<rlim_t>(files.rlim_max, 1 << 20);
    ::setrlimit(RLIMIT_NOFILE, &files);
  }
  for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; ++fd) {
    if (::fcntl(fd, F_GETFD) < 0) ::open("/dev/null", O_RDWR);
  }
}

void Process::signal(int number) const { ::syscall(SYS_pidfd_send_signal, handle.get(), number, nullptr, 0); }

bool Process::ends_by(Clock::time_point deadline) const {
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(std::max(deadline - Clock::now(), Clock::duration()));
  pollfd ended{.fd = handle.get(), .events = POLLIN};
  return TEMP_FAILURE_RETRY(::poll(&ended, 1, static_cast<int>(left.count()))) > 0;
}

Result<UniqueFd> take_pid_lock(const std::string& path) {
  UniqueFd fd(::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  if (!fd) return fail_errno(path);
  struct flock lock{.l_type = F_WRLCK};
  if (::fcntl(fd.get(), F_SETLK, &lock) == 0) return fd;
  if (errno != EAGAIN && errno != EACCES) return fail_errno(path);
  return fail(format("it already runs, as process {}", lock_holder(fd.get())));
}

std::optional<Process> holder_of(const std::string& pid_lock_path) {
  const UniqueFd fd(::open(pid_lock_path.c_str(), O_RDONLY | O_CLOEXEC));
  return hold(lock_holder(fd.get()), [&](pid_t pid) { return lock_holder(fd.get()) == pid; });
}

std::vector<Process> find_supervisors(const std::vector<std::string>& spool_folders) {
  std::vector<Process> found;
  for (const auto pid : all_pids()) {
    auto process = hold(pid, [&](pid_t candidate) { return is_supervisor(candidate, spool_folders); });
    if (process) found.push_back(std::move(*process));
  }
  return found;
}

Result<> end_processes(const std::vector<Process>& processes, std::chrono::seconds grace, bool whole_trees) {
  for (const auto& process : processes) {
    process.signal(SIGTERM);
    process.signal(SIGCONT);
  }
  std::set<pid_t> stubborn;
  for (const auto deadline = Clock::now() + grace; const auto& process : processes) {
    if (process.ends_by(deadline)) continue;
    process.signal(SIGSTOP);
    stubborn.insert(process.pid);
  }
  const auto descendants_gone = whole_trees ? kill_processes(freeze_descendants(stubborn)) : Result<>();
  SLUICE_TRY(kill_processes(processes));
  return descendants_gone;
}

Result<> kill_processes(const std::vector<Process>& processes) {
  for (const auto& process : processes) process.signal(SIGKILL);
  for (const auto deadline = Clock::now() + kKillPatience; const auto& process : processes) {
    if (!process.ends_by(deadline)) return fail(format("process {} outlasts SIGKILL", process.pid));
  }
  return {};
}

}  // namespace sluice::daemon
