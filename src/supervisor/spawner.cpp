#include "supervisor/spawner.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <csignal>
#include <ctime>
#include <map>
#include <tuple>

#include "base/text.h"
#include "confine/roots.h"
#include "supervisor/poller.h"
#include "supervisor/process.h"
#include "supervisor/process_tree.h"
#include "supervisor/raw_syscall.h"
#include "supervisor/supervisor.h"
#include "wire/codec.h"
#include "wire/descriptor_passing.h"

namespace sluice::supervisor {
namespace {

constexpr Milliseconds kKillRoundMs = 20;
constexpr int kFirstFreeDescriptor = 3;

// A site may shield its daemons from the out-of-memory killer. Jobs must not inherit that.
void drop_memory_shield() {
  const UniqueFd score(::open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC));
  std::ignore = write_all(score.get(), "0");
}

// Nothing of the daemon's process state reaches a job. The result is the daemon's socket.
UniqueFd start_clean() {
  ::closefrom(kFirstFreeDescriptor);
  UniqueFd daemon(::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, kFirstFreeDescriptor));
  UniqueFd nowhere(::open("/dev/null", O_RDWR));
  for (int stream = 0; stream < kFirstFreeDescriptor; ++stream) ::dup2(nowhere.get(), stream);
  if (nowhere.get() < kFirstFreeDescriptor) nowhere.release();
  ::setsid();
  [[maybe_unused]] const int entered = ::chdir("/");
  // Not through libc, which refuses the two signals that it keeps for itself, and that posix_spawn leaves ignored.
  const std::array<std::uint64_t, 4> default_action{};
  for (int number = 1; number < NSIG; ++number)
    raw_call(SYS_rt_sigaction, number, default_action.data(), 0, NSIG / CHAR_BIT);
  const struct sigaction only_ends{.sa_flags = SA_NOCLDSTOP};
  ::sigaction(SIGCHLD, &only_ends, nullptr);
  sigset_t blocked;
  ::sigemptyset(&blocked);
  ::sigaddset(&blocked, SIGCHLD);
  ::sigaddset(&blocked, SIGPIPE);
  ::sigaddset(&blocked, SIGTERM);
  ::sigprocmask(SIG_SETMASK, &blocked, nullptr);
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  if (::geteuid() == 0) ::prctl(PR_SET_DUMPABLE, 0);
  drop_memory_shield();
  learn_own_limits();
  ::tzset();
  return daemon;
}

class Spawner {
 public:
  explicit Spawner(const std::string& spool_folder)
      : spool_folder_(spool_folder),
        folder_(resolve_path(spool_folder, wire::kSupervisorFolder)),
        daemon_(start_clean()) {}

  void run() {
    Poller poller;
    while (daemon_ || !children_.empty() || !dead_.empty()) {
      if (daemon_) poller.watch(daemon_.get(), POLLIN, [this] { serve(); });
      poller.watch(signals_.descriptor(), POLLIN, [this] { reap(); });
      if (!dead_.empty()) poller.wake_at(now_ms() + kKillRoundMs);
      poller.wait();
      if (!dead_.empty() && !kill_orphans()) {
        for (const Child& child : std::exchange(dead_, {})) remove_socket(child);
      }
    }
    confine::clear_roots(spool_folder_, told_to_stop_);
  }

 private:
  struct Child {
    std::string name;
    // While it is open the daemon can connect, and so knows that processes may be left.
    UniqueFd listener;
    std::unique_ptr<wire::Identity> user;  // These two are for a command.
    std::unique_ptr<Process> process;
  };

  void serve() {
    auto request = wire::receive_parcel(daemon_.get());
    if (!request) return daemon_.reset();
    auto spawn = wire::decode<wire::Spawn>(request->bytes);
    if (!spawn || !request->descriptor) return;
    if (spawn->command.empty()) {
      fork_supervisor({std::move(spawn->supervisor), std::move(request->descriptor)});
    } else {
      start_command(std::move(*spawn), request->descriptor.get());
    }
  }

  void fork_supervisor(Child child) {
    const pid_t pid = ::fork();
    if (pid == 0) {
      ::dup3(child.listener.get(), kFirstFreeDescriptor, O_CLOEXEC);
      ::closefrom(kFirstFreeDescriptor + 1);
      ::setsid();
      supervise(UniqueFd(kFirstFreeDescriptor), format("{}/{}{}", folder_, child.name, wire::kStatusSuffix));
      ::_exit(0);
    }
    if (pid < 0) return remove_socket(child);
    children_.emplace(pid, std::move(child));
  }

  void start_command(wire::Spawn spawn, int input) {
    Child child{.user = std::make_unique<wire::Identity>(std::move(spawn.user))};
    child.process = std::make_unique<Process>(ProcessPlan{.streams = {input, -1, -1},
                                                          .umask = 077,
                                                          .programs = {spawn.command.front()},
                                                          .arguments = spawn.command,
                                                          .variables = std::move(spawn.variables)},
                                              *child.user);
    if (const auto pid = child.process->start()) children_.emplace(*pid, std::move(child));
  }

  void reap() {
    if (signals_.take() == SIGTERM) told_to_stop_ = true;
    int status = 0;
    for (pid_t pid = 0; (pid = ::waitpid(-1, &status, WNOHANG | __WALL)) > 0;) {
      auto child = children_.extract(pid);
      if (!child || child.mapped().process) continue;
      if (status == 0) {
        remove_socket(child.mapped());
      } else {
        dead_.push_back(std::move(child.mapped()));
      }
    }
  }

  // Says whether there were any.
  bool kill_orphans() const {
    bool found = false;
    for (const pid_t child : children_of(::getpid())) {
      if (!children_.contains(child)) kill_group_of(child);
    }
    visit_descendants(::getpid(), [&](const HeldProcess& process) {
      if (children_.contains(process.pid())) return false;
      process.signal(SIGKILL);
      return found = true;
    });
    return found;
  }

  void remove_socket(const Child& child) const { ::unlink(resolve_path(folder_, child.name).c_str()); }

  std::string spool_folder_;
  std::string folder_;
  bool told_to_stop_ = false;
  UniqueFd daemon_;
  Signals signals_;
  std::map<pid_t, Child> children_;
  std::vector<Child> dead_;  // Supervisors whose processes may be left.
};

}  // namespace

void serve_spawns(const std::string& spool_folder) { Spawner(spool_folder).run(); }

}  // namespace sluice::supervisor
