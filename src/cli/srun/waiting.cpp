#include "cli/srun/waiting.h"

#include <sys/signalfd.h>
#include <unistd.h>

#include <algorithm>

namespace sluice::cli {
namespace {

constexpr std::int64_t kLongestPauseMs = 250;

bool is_ignored(int signal) {
  struct sigaction action{};
  return ::sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_IGN;
}

}  // namespace

void Backoff::fail() {
  if (!first_failure_ms_) first_failure_ms_ = now_ms();
  next_try_ms_ = now_ms() + pause_ms_;
  pause_ms_ = std::min(pause_ms_ * 2, kLongestPauseMs);
}

SignalWatch::SignalWatch(const std::vector<int>& signals) {
  sigset_t mask;
  sigemptyset(&mask);
  for (const int signal : signals) {
    if (signal != SIGHUP || !is_ignored(signal)) sigaddset(&mask, signal);
  }
  ::sigprocmask(SIG_BLOCK, &mask, nullptr);
  fd_.reset(::signalfd(-1, &mask, SFD_NONBLOCK | SFD_CLOEXEC));
}

void SignalWatch::watch(Poller& poller, std::function<void(int)> on_signal) const {
  poller.watch(fd_.get(), POLLIN, [this, on_signal = std::move(on_signal)] {
    signalfd_siginfo info{};
    if (::read(fd_.get(), &info, sizeof info) == sizeof info) on_signal(static_cast<int>(info.ssi_signo));
  });
}

}  // namespace sluice::cli
