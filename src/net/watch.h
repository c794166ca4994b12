// The loop's view of one descriptor, for this folder's sockets.
#pragma once

#include <memory>

#include "net/loop.h"

namespace sluice::net {

// Each callback comes once a turn, for as long as it is wanted and the descriptor is ready.
class Watch {
 public:
  virtual ~Watch() = default;
  virtual void want_read(bool wanted) = 0;
  virtual void want_write(bool wanted) = 0;
};

// Nothing is wanted at first. The caller keeps `fd` open until it has dropped the watch.
std::shared_ptr<Watch> watch(Loop& loop, int fd, Callback on_readable, Callback on_writable);

}  // namespace sluice::net
