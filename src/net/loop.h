// The event loop of a daemon. It keeps Asio's headers out of every other folder.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>

namespace sluice::net {

using Callback = std::function<void()>;

// Keeps a timer, watch or listener alive. Dropping it, even from its own callback, means no further call.
using Handle = std::shared_ptr<void>;

// It must outlive all handles and connections. Watched descriptors are made non-blocking.
class Loop {
 public:
  Loop();
  ~Loop();
  Loop(const Loop&) = delete;
  Loop& operator=(const Loop&) = delete;

  void run();
  void stop();
  // Runs `callback` on the loop after the events that are ready now. The only call that other threads may make.
  void post(Callback callback);

  [[nodiscard]] Handle after(std::int64_t milliseconds, Callback callback);
  // Called for as long as `fd` is readable. The caller keeps `fd` open until it has dropped the handle.
  [[nodiscard]] Handle when_readable(int fd, Callback callback);
  [[nodiscard]] Handle on_signal(int signal, Callback callback);

  struct Context;
  Context& context() { return *context_; }

 private:
  std::unique_ptr<Context> context_;
};

}  // namespace sluice::net
