// One turn of a small program's loop: say what to wait for, then wait.
#pragma once

#include <poll.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

namespace sluice {

// On a clock that never jumps.
using Milliseconds = std::int64_t;
Milliseconds now_ms();

class Poller {
 public:
  // An earlier callback of the same turn may have closed `fd`.
  void watch(int fd, short events, std::function<void()> on_ready);
  void wake_at(Milliseconds time);
  void call_at(Milliseconds time, std::function<void()> on_time);
  // Calls back in the order of watch(), then of call_at(), and then forgets all.
  void wait();

 private:
  std::vector<pollfd> descriptors_;
  std::vector<std::function<void()>> callbacks_;
  std::vector<std::pair<Milliseconds, std::function<void()>>> timers_;
  std::optional<Milliseconds> wake_time_;
};

}  // namespace sluice
