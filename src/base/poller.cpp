#include "base/poller.h"

#include <algorithm>
#include <chrono>
#include <climits>

namespace sluice {

Milliseconds now_ms() {
  const auto now = std::chrono::steady_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::milliseconds>(now).count();
}

void Poller::watch(int fd, short events, std::function<void()> on_ready) {
  descriptors_.push_back({.fd = fd, .events = events});
  callbacks_.push_back(std::move(on_ready));
}

void Poller::wake_at(Milliseconds time) { wake_time_ = std::min(wake_time_.value_or(time), time); }

void Poller::call_at(Milliseconds time, std::function<void()> on_time) {
  wake_at(time);
  timers_.emplace_back(time, std::move(on_time));
}

void Poller::wait() {
  const Milliseconds timeout = wake_time_ ? std::clamp<Milliseconds>(*wake_time_ - now_ms(), 0, INT_MAX) : -1;
  if (::poll(descriptors_.data(), descriptors_.size(), static_cast<int>(timeout)) > 0) {
    for (std::size_t index = 0; index < descriptors_.size(); ++index) {
      if (descriptors_[index].revents != 0) callbacks_[index]();
    }
  }
  for (const auto& [time, on_time] : timers_) {
    if (time <= now_ms()) on_time();
  }
  timers_.clear();
  descriptors_.clear();
  callbacks_.clear();
  wake_time_.reset();
}

}  // namespace sluice
