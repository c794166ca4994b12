// What a command waits for, beside its descriptors: signals, and the next try to reach a daemon.
#pragma once

#include <csignal>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "base/file.h"
#include "base/poller.h"

namespace sluice::cli {

// Pauses between attempts to reach a daemon that is restarting.
class Backoff {
 public:
  void fail();
  void reset() { *this = {}; }
  std::int64_t next_try_ms() const { return next_try_ms_; }
  std::int64_t failing_for_ms() const { return first_failure_ms_ ? now_ms() - *first_failure_ms_ : 0; }

 private:
  std::optional<std::int64_t> first_failure_ms_;
  std::int64_t next_try_ms_ = 0;
  std::int64_t pause_ms_ = 1;
};

// Blocks these signals for good, and delivers them through a Poller. It leaves SIGHUP alone under nohup.
class SignalWatch {
 public:
  explicit SignalWatch(const std::vector<int>& signals);

  void watch(Poller& poller, std::function<void(int)> on_signal) const;

 private:
  UniqueFd fd_;
};

inline bool asks_to_quit(int signal) {
  return signal == SIGINT || signal == SIGTERM || signal == SIGHUP || signal == SIGQUIT;
}

}  // namespace sluice::cli
