#include "net/socket.h"

#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <cstring>

#include "log/log.h"
#include "net/closing_pointer.h"
#include "net/pacer.h"

namespace sluice::net {
namespace {

constexpr std::size_t kReadBytes = 128 << 10;
constexpr std::int64_t kAcceptPauseMs = 50;

class Acceptor {
 public:
  Acceptor(Loop& loop, UniqueFd fd, std::function<void(UniqueFd)> on_accept)
      : loop_(loop), fd_(std::move(fd)), on_accept_(std::move(on_accept)) {}

  static Handle start(const std::shared_ptr<Acceptor>& self) {
    self->watch_ = watch(self->loop_, self->fd_.get(), [self] { self->accept(); }, nullptr);
    self->watch_->want_read(true);
    return closing_pointer<void>(self);
  }

  void close() {
    pause_.reset();
    watch_.reset();
    fd_.reset();
  }

 private:
  void accept() {
    UniqueFd fd(::accept4(fd_.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK));
    if (fd) return on_accept_(std::move(fd));
    if (errno == EAGAIN || errno == EINTR || errno == ECONNABORTED) return;
    warn_sparingly(format("cannot accept a connection: {}", std::strerror(errno)));
    watch_->want_read(false);
    pause_ = loop_.after(kAcceptPauseMs, [this] { watch_->want_read(true); });
  }

  Loop& loop_;
  UniqueFd fd_;
  std::function<void(UniqueFd)> on_accept_;
  std::shared_ptr<Watch> watch_;
  Handle pause_;
};

}  // namespace

void Socket::open(Loop& loop, UniqueFd fd, const std::shared_ptr<Owner>& owner) {
  fd_ = std::move(fd);
  watch_ = watch(loop, fd_.get(), [this, owner] { read_in_turn(owner); }, [this, owner] { write_some(*owner); });
  watch_->want_read(true);
}

void Socket::close() {
  unsent_.clear();
  const auto fd = std::move(fd_);
  watch_.reset();
}

void Socket::want_read(bool wanted) {
  if (watch_) watch_->want_read(wanted || broken_);
}

void Socket::write(std::string_view first, std::string_view second) {
  if (!fd_ || broken_ || first.size() + second.size() == 0) return;
  const auto sent = unsent_.empty() ? try_send(first, second) : 0;
  const auto sent_of_first = std::min(sent, first.size());
  unsent_.append(first.substr(sent_of_first));
  unsent_.append(second.substr(sent - sent_of_first));
  watch_->want_write(!unsent_.empty());
}

void Socket::end_output() {
  if (fd_) ::shutdown(fd_.get(), SHUT_WR);
}

// Bytes that can never be sent count as sent. What the other end wrote before it went is still read.
std::size_t Socket::try_send(std::string_view first, std::string_view second) {
  std::array<iovec, 2> pieces{
      {{const_cast<char*>(first.data()), first.size()}, {const_cast<char*>(second.data()), second.size()}}};
  const msghdr message{.msg_iov = pieces.data(), .msg_iovlen = pieces.size()};
  const auto sent = TEMP_FAILURE_RETRY(::sendmsg(fd_.get(), &message, MSG_NOSIGNAL | MSG_DONTWAIT));
  if (sent >= 0) return sent;
  if (errno == EAGAIN) return 0;
  broken_ = true;
  ::shutdown(fd_.get(), SHUT_RDWR);
  watch_->want_read(true);
  return first.size() + second.size();
}

void Socket::read_in_turn(const std::shared_ptr<Owner>& owner) {
  if (!pacer_ || pacer_->admit()) return read_some(*owner);
  watch_->want_read(false);
  pacer_->defer([this, weak = std::weak_ptr(owner)] {
    const auto alive = weak.lock();
    if (!alive || !fd_) return;
    read_some(*alive);
    want_read(true);
  });
}

void Socket::read_some(Owner& owner) {
  std::array<char, kReadBytes> buffer;
  const auto count = ::recv(fd_.get(), buffer.data(), buffer.size(), MSG_DONTWAIT);
  if (count > 0) return owner.socket_read({buffer.data(), static_cast<std::size_t>(count)});
  if (count < 0 && (errno == EAGAIN || errno == EINTR)) return;
  close();
  owner.socket_ended();
}

void Socket::write_some(Owner& owner) {
  unsent_.drop(try_send(unsent_.view(), {}));
  if (!unsent_.empty()) return;
  watch_->want_write(false);
  if (!broken_) owner.socket_drained();
}

Handle accept_connections(Loop& loop, UniqueFd listener, std::function<void(UniqueFd)> on_accept) {
  return Acceptor::start(std::make_shared<Acceptor>(loop, std::move(listener), std::move(on_accept)));
}

std::size_t descriptor_limit() {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  return limit.rlim_cur;
}

void warn_sparingly(std::string_view line) {
  thread_local std::chrono::steady_clock::time_point quiet_until;
  const auto now = std::chrono::steady_clock::now();
  if (now < quiet_until) return log::debug("{}", line);
  quiet_until = now + std::chrono::seconds(10);
  log::warning("{}", line);
}

}  // namespace sluice::net
