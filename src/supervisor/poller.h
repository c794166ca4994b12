// One turn of a supervisor's loop: say what to wait for, then wait.
#pragma once

#include <poll.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "base/file.h"

namespace sluice::supervisor {

// On a clock that never jumps.
using Milliseconds = std::int64_t;
Milliseconds now_ms();

// Readable after SIGCHLD or SIGTERM, which must be blocked.
class Signals {
 public:
  Signals();
  int descriptor() const { return fd_.get(); }
  // The number of one that came.
  int take();

 private:
  UniqueFd fd_;
};

class Poller {
 public:
  // An earlier callback of the same turn may have closed `fd`.
  void watch(int fd, short events, std::function<void()> on_ready);
  void wake_at(Milliseconds time);
  // Calls back in the order of watch(), and then forgets all.
  void wait();

 private:
  std::vector<pollfd> descriptors_;
  std::vector<std::function<void()>> callbacks_;
  std::optional<Milliseconds> wake_time_;
};

}  // namespace sluice::supervisor
