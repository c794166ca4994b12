#include "net/loop.h"

#include <algorithm>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <chrono>
#include <utility>

#include "net/closing_pointer.h"
#include "net/watch.h"

namespace sluice::net {

namespace asio = boost::asio;
using Outcome = boost::system::error_code;

struct Loop::Context {
  bool ending = false;
  asio::io_context io{1};
  asio::executor_work_guard<asio::io_context::executor_type> work{io.get_executor()};
};

namespace {

// Asio counts nanoseconds in 64 bits.
constexpr std::int64_t kLongestWaitMs = 100LL * 365 * 24 * 3600 * 1000;

class DescriptorWatch final : public Watch, public std::enable_shared_from_this<DescriptorWatch> {
 public:
  DescriptorWatch(asio::io_context& io, int fd, Callback on_readable, Callback on_writable)
      : descriptor_(io, fd),
        reading_{asio::posix::descriptor_base::wait_read, std::move(on_readable)},
        writing_{asio::posix::descriptor_base::wait_write, std::move(on_writable)} {}

  void want_read(bool wanted) override { want(reading_, wanted); }
  void want_write(bool wanted) override { want(writing_, wanted); }
  void close() {
    reading_.wanted = writing_.wanted = false;
    descriptor_.release();
  }

 private:
  struct Direction {
    asio::posix::descriptor_base::wait_type kind;
    Callback callback;
    bool wanted = false;
    bool waiting = false;
  };

  void want(Direction& direction, bool wanted) {
    direction.wanted = wanted;
    if (!wanted || direction.waiting) return;
    direction.waiting = true;
    // On an error the callback's own system call finds the cause.
    descriptor_.async_wait(direction.kind, [self = shared_from_this(), &direction](const Outcome& /*outcome*/) {
      if (direction.wanted) direction.callback();
      direction.waiting = false;
      self->want(direction, direction.wanted);
    });
  }

  asio::posix::stream_descriptor descriptor_;
  Direction reading_;
  Direction writing_;
};

class Timer : public std::enable_shared_from_this<Timer> {
 public:
  Timer(asio::io_context& io, Callback callback) : timer_(io), callback_(std::move(callback)) {}

  void start(std::int64_t milliseconds) {
    timer_.expires_after(std::chrono::milliseconds(std::clamp<std::int64_t>(milliseconds, 0, kLongestWaitMs)));
    timer_.async_wait([weak = weak_from_this()](const Outcome& /*outcome*/) {
      const auto self = weak.lock();
      if (self) std::exchange(self->callback_, nullptr)();
    });
  }

 private:
  asio::steady_timer timer_;
  Callback callback_;
};

class SignalWatch : public std::enable_shared_from_this<SignalWatch> {
 public:
  SignalWatch(asio::io_context& io, int signal, Callback callback)
      : signals_(io, signal), callback_(std::move(callback)) {}

  void wait() {
    signals_.async_wait([weak = weak_from_this()](const Outcome& /*outcome*/, int /*signal*/) {
      const auto self = weak.lock();
      if (!self) return;
      self->wait();
      self->callback_();
    });
  }

 private:
  asio::signal_set signals_;
  Callback callback_;
};

}  // namespace

Loop::Loop() : context_(std::make_unique<Context>()) {}
// Callbacks that never ran are destroyed with the context, and what they hold may try to post.
Loop::~Loop() { context_->ending = true; }

void Loop::run() {
  context_->io.run();
  context_->io.restart();
}

void Loop::stop() { context_->io.stop(); }

void Loop::post(Callback callback) {
  if (!context_->ending) asio::post(context_->io, std::move(callback));
}

Handle Loop::after(std::int64_t milliseconds, Callback callback) {
  if (context_->ending) return nullptr;
  auto timer = std::make_shared<Timer>(context_->io, std::move(callback));
  timer->start(milliseconds);
  return timer;
}

Handle Loop::when_readable(int fd, Callback callback) {
  auto reader = watch(*this, fd, std::move(callback), nullptr);
  reader->want_read(true);
  return reader;
}

Handle Loop::on_signal(int signal, Callback callback) {
  auto watcher = std::make_shared<SignalWatch>(context_->io, signal, std::move(callback));
  watcher->wait();
  return watcher;
}

std::shared_ptr<Watch> watch(Loop& loop, int fd, Callback on_readable, Callback on_writable) {
  return closing_pointer<Watch>(
      std::make_shared<DescriptorWatch>(loop.context().io, fd, std::move(on_readable), std::move(on_writable)));
}

}  // namespace sluice::net
