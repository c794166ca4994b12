// What a supervisor's loop waits with.
#pragma once

#include "base/file.h"
#include "base/poller.h"

namespace sluice::supervisor {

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

}  // namespace sluice::supervisor
