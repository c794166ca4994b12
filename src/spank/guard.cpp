#include "spank/guard.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <tuple>
#include <utility>

#include "base/text.h"

namespace sluice::spank {
namespace {

constexpr std::size_t kSignalStackBytes = 64 << 10;

const Guard* current = nullptr;

}  // namespace

Guard::Guard(std::string_view speaker, std::string_view plugin, std::string_view what, Seconds timeout)
    : crashed_(format("{}: error: spank: {} crashed in {}\n", speaker, plugin, what)),
      exited_(format("{}: error: spank: {} exited in {}\n", speaker, plugin, what)),
      late_(format("{}: error: spank: {} took more than {} s in {}\n", speaker, plugin, timeout, what)),
      process_(::getpid()) {
  prepare_process();
  current = this;
  struct sigaction action{};
  action.sa_handler = on_signal;
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_NODEFER | SA_ONSTACK);
  for (std::size_t at = 0; at < kSignals.size(); ++at) ::sigaction(kSignals[at], &action, &before_[at]);
  sigevent event{.sigev_signo = SIGXCPU, .sigev_notify = SIGEV_SIGNAL};
  const itimerspec delay{.it_value = {.tv_sec = timeout}};
  has_timer_ = ::timer_create(CLOCK_MONOTONIC, &event, &timer_) == 0;
  if (has_timer_) ::timer_settime(timer_, 0, &delay, nullptr);
}

Guard::~Guard() {
  if (has_timer_) ::timer_delete(timer_);
  for (std::size_t at = 0; at < kSignals.size(); ++at) {
    struct sigaction now{};
    ::sigaction(kSignals[at], nullptr, &now);
    if (now.sa_handler == on_signal) ::sigaction(kSignals[at], &before_[at], nullptr);
  }
  current = nullptr;
  // What it has printed must not be printed again by a fork, or lost by an exec.
  std::fflush(nullptr);
}

void Guard::prepare_process() {
  static bool prepared = false;
  if (std::exchange(prepared, true)) return;
  // For a plugin that has overflowed the ordinary one.
  static std::array<char, kSignalStackBytes> memory;
  const stack_t stack{.ss_sp = memory.data(), .ss_size = memory.size()};
  ::sigaltstack(&stack, nullptr);
  std::ignore = std::atexit(on_exit);
}

void Guard::on_signal(int number) {
  if (current != nullptr) write_verdict(number == SIGXCPU ? current->late_ : current->crashed_);
  ::raise(number == SIGXCPU ? SIGKILL : number);
}

// The plugin's own children may exit as they like.
void Guard::on_exit() {
  if (current == nullptr || current->process_ != ::getpid()) return;
  std::fflush(nullptr);
  write_verdict(current->exited_);
  ::_exit(1);
}

void write_verdict(std::string_view line) {
  const int seals = ::fcntl(STDERR_FILENO, F_GET_SEALS);
  if (struct stat file{}; seals > 0 && (seals & F_SEAL_GROW) != 0 && ::fstat(STDERR_FILENO, &file) == 0) {
    const off_t last_start = file.st_size - std::ssize(line);
    if (::lseek(STDERR_FILENO, 0, SEEK_CUR) > last_start && ::lseek(STDERR_FILENO, last_start - 1, SEEK_SET) >= 0)
      std::ignore = ::write(STDERR_FILENO, "\n", 1);
  }
  std::ignore = ::write(STDERR_FILENO, line.data(), line.size());
}

}  // namespace sluice::spank
