#include "supervisor/poller.h"

#include <sys/signalfd.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <climits>
#include <csignal>

namespace sluice::supervisor {

Milliseconds now_ms() {
  const auto now = std::chrono::steady_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::milliseconds>(now).count();
}

Signals::Signals() {
  sigset_t signals;
  ::sigemptyset(&signals);
  ::sigaddset(&signals, SIGCHLD);
  ::sigaddset(&signals, SIGTERM);
  fd_.reset(::signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC));
}

int Signals::take() {
  signalfd_siginfo signal;
  return ::read(fd_.get(), &signal, sizeof signal) > 0 ? static_cast<int>(signal.ssi_signo) : 0;
}

void Poller::watch(int fd, short events, std::function<void()> on_ready) {
  descriptors_.push_back({.fd = fd, .events = events});
  callbacks_.push_back(std::move(on_ready));
}

void Poller::wake_at(Milliseconds time) { wake_time_ = std::min(wake_time_.value_or(time), time); }

void Poller::wait() {
  const Milliseconds timeout = wake_time_ ? std::clamp<Milliseconds>(*wake_time_ - now_ms(), 0, INT_MAX) : -1;
  if (::poll(descriptors_.data(), descriptors_.size(), static_cast<int>(timeout)) > 0) {
    for (std::size_t index = 0; index < descriptors_.size(); ++index) {
      if (descriptors_[index].revents != 0) callbacks_[index]();
    }
  }
  descriptors_.clear();
  callbacks_.clear();
  wake_time_.reset();
}

}  // namespace sluice::supervisor
