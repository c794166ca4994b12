// A supervisor's connection to its node daemon. It never blocks, and when one daemon goes it waits for the next.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/file.h"
#include "supervisor/poller.h"
#include "wire/socket.h"
#include "wire/supervisor.h"

namespace sluice::supervisor {

class DaemonLink {
 public:
  struct Handlers {
    std::function<void(wire::ToSupervisor)> on_message;
    std::function<void()> on_return;
  };

  // The daemon that asked for this supervisor is already in the listener's queue.
  DaemonLink(UniqueFd listener, Handlers handlers);

  bool connected() const { return static_cast<bool>(connection_); }
  // Dropped while no daemon is there. Streams' credit bounds what can queue up.
  void send(const wire::FromSupervisor& message);
  // Before each wait: sends what has queued up.
  void tend(Poller& poller);

 private:
  bool accept();
  void read();
  void flush();

  UniqueFd listener_;
  Handlers handlers_;
  UniqueFd connection_;
  wire::FrameBuffer inbox_;
  std::string outbox_;
  std::size_t sent_ = 0;
};

}  // namespace sluice::supervisor
