#include "kube/pod/init.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/own_program.h"
#include "kube/places.h"
#include "kube/worker_plan.h"
#include "log/log.h"

namespace sluice::kube {
namespace {

constexpr Milliseconds kTick = 200;
constexpr Milliseconds kRestartPause = 1000;

sigset_t own_signals() {
  sigset_t signals;
  ::sigemptyset(&signals);
  for (const int number : {SIGTERM, SIGINT, SIGCHLD}) ::sigaddset(&signals, number);
  return signals;
}

}  // namespace

void block_signals() {
  const auto signals = own_signals();
  ::sigprocmask(SIG_BLOCK, &signals, nullptr);
  std::signal(SIGPIPE, SIG_IGN);
}

int await_signal(Milliseconds patience) {
  const auto signals = own_signals();
  const timespec timeout{patience / 1000, patience % 1000 * 1'000'000};
  return std::max(::sigtimedwait(&signals, nullptr, &timeout), 0);
}

Init::Init() {
  ::unsetenv(kPodVariable);
  for (char** variable = ::environ; *variable != nullptr; ++variable) variables_.emplace_back(*variable);
}

void Init::set_variable(std::string_view name, std::string_view value) {
  variables_.push_back(format("{}={}", name, value));
}

pid_t Init::start(const Texts& command, int input) {
  const auto pid = start_helper(command, variables_, std::array{input, STDERR_FILENO, STDERR_FILENO});
  if (!pid) log::error("{}", describe(pid.error()));
  return pid.value_or(0);
}

void Init::keep_running(Texts command) {
  const auto pid = start(command, -1);
  daemons_.push_back({std::move(command), pid, now_ms() + kRestartPause});
}

bool Init::run(const Texts& command, const std::string& input_path) {
  const UniqueFd input(::open(input_path.c_str(), O_RDONLY | O_CLOEXEC));
  awaited_status_ = -1;
  awaited_ = start(command, input.get());
  while (awaited_ != 0 && !is_stopping_) tend();
  return awaited_status_ == 0;
}

void Init::tend() {
  const int number = await_signal(kTick);
  is_stopping_ = is_stopping_ || number == SIGTERM || number == SIGINT;
  int status = 0;
  for (pid_t pid = 0; (pid = ::waitpid(-1, &status, WNOHANG)) > 0;) {
    if (pid == awaited_) {
      awaited_ = 0;
      awaited_status_ = status;
    }
    const auto daemon = std::ranges::find(daemons_, pid, &Daemon::pid);
    if (daemon == daemons_.end()) continue;
    daemon->pid = 0;
    if (daemon->next_start != kNever) log::warning("{} has ended, and is started again", daemon->command.front());
  }
  for (auto& daemon : daemons_) {
    if (daemon.pid != 0 || now_ms() < daemon.next_start) continue;
    daemon.pid = start(daemon.command, -1);
    daemon.next_start = now_ms() + kRestartPause;
  }
}

bool Init::pause(Milliseconds time) {
  for (const auto end = now_ms() + time; !is_stopping_ && now_ms() < end;) tend();
  return !is_stopping_;
}

// The kubelet kills those that do not end.
void Init::stop_daemons() {
  for (auto& daemon : daemons_) {
    daemon.next_start = kNever;
    if (daemon.pid != 0) ::kill(daemon.pid, SIGTERM);
  }
  while (std::ranges::any_of(daemons_, &Daemon::pid)) tend();
}

}  // namespace sluice::kube
