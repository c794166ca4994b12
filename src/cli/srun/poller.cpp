#include "cli/srun/poller.h"

#include <sys/signalfd.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>

namespace sluice::cli {
namespace {

constexpr std::int64_t kLongestPauseMs = 250;
constexpr std::int64_t kLongestSleepMs = 3'600'000;

bool is_ignored(int signal) {
  struct sigaction action{};
  return ::sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_IGN;
}

}  // namespace

std::int64_t monotonic_ms() {
  const auto now = std::chrono::steady_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::milliseconds>(now).count();
}

void Poller::on_ready(int fd, short events, Callback callback) {
  fds_.push_back({.fd = fd, .events = events});
  fd_callbacks_.push_back(std::move(callback));
}

void Poller::on_time(std::int64_t when_ms, Callback callback) { timers_.emplace_back(when_ms, std::move(callback)); }

void Poller::wait() {
  auto sleep_ms = kLongestSleepMs;
  for (const auto& timer : timers_) sleep_ms = std::clamp<std::int64_t>(timer.first - monotonic_ms(), 0, sleep_ms);
  ::poll(fds_.data(), fds_.size(), static_cast<int>(sleep_ms));
  for (std::size_t at = 0; at < fds_.size(); ++at) {
    if (fds_[at].revents != 0) fd_callbacks_[at]();
  }
  for (const auto& [when_ms, callback] : timers_) {
    if (when_ms <= monotonic_ms()) callback();
  }
  fds_.clear();
  fd_callbacks_.clear();
  timers_.clear();
}

void Backoff::fail() {
  if (!first_failure_ms_) first_failure_ms_ = monotonic_ms();
  next_try_ms_ = monotonic_ms() + pause_ms_;
  pause_ms_ = std::min(pause_ms_ * 2, kLongestPauseMs);
}

SignalWatch::SignalWatch(const std::vector<int>& signals) {
  sigset_t mask;
  sigemptyset(&mask);
  for (const int signal : signals) {
    if (signal != SIGHUP || !is_ignored(signal)) sigaddset(&mask, signal);
  }
  ::sigprocmask(SIG_BLOCK, &mask, &earlier_mask_);
  fd_.reset(::signalfd(-1, &mask, SFD_NONBLOCK | SFD_CLOEXEC));
}

void SignalWatch::watch(Poller& poller, std::function<void(int)> on_signal) const {
  poller.on_ready(fd_.get(), POLLIN, [this, on_signal = std::move(on_signal)] {
    signalfd_siginfo info{};
    if (::read(fd_.get(), &info, sizeof info) == sizeof info) on_signal(static_cast<int>(info.ssi_signo));
  });
}

void SignalWatch::unblock() const { ::sigprocmask(SIG_SETMASK, &earlier_mask_, nullptr); }

}  // namespace sluice::cli
