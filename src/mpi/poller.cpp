#include "mpi/poller.h"

#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <span>

namespace sluice::mpi {
namespace {

constexpr int kReadBytes = 16384;

}  // namespace

Result<Poller> Poller::create() {
  Poller poller;
  poller.epoll_.reset(::epoll_create1(EPOLL_CLOEXEC));
  if (!poller.epoll_) return fail_errno("epoll_create1");
  return poller;
}

Result<> Poller::watch(int fd, std::function<void()> handler) {
  epoll_event event{.events = EPOLLIN, .data = {.fd = fd}};
  if (::epoll_ctl(epoll_.get(), EPOLL_CTL_ADD, fd, &event) != 0) return fail_errno("epoll_ctl");
  handlers_[fd] = std::move(handler);
  return {};
}

void Poller::wake_for_output(int fd, bool wanted) {
  epoll_event event{.events = wanted ? EPOLLIN | EPOLLOUT : EPOLLIN, .data = {.fd = fd}};
  ::epoll_ctl(epoll_.get(), EPOLL_CTL_MOD, fd, &event);
}

void Poller::forget(int fd) {
  if (handlers_.erase(fd) != 0) ::epoll_ctl(epoll_.get(), EPOLL_CTL_DEL, fd, nullptr);
}

void Poller::run_ready() {
  std::array<epoll_event, 64> events;
  const int count = ::epoll_wait(epoll_.get(), events.data(), events.size(), 0);
  for (const auto& event : std::span(events).first(std::max(count, 0))) {
    const auto found = handlers_.find(event.data.fd);
    if (found == handlers_.end()) continue;
    const auto handler = found->second;  // It may forget itself.
    handler();
  }
}

Result<SocketPair> make_socket_pair(int type) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, type | SOCK_CLOEXEC, 0, ends.data()) != 0) return fail_errno("socketpair");
  return SocketPair{UniqueFd(ends[0]), UniqueFd(ends[1])};
}

Result<UniqueFd> Stream::open(std::function<void(std::string_view)> on_input) {
  auto pair = make_socket_pair();
  if (!pair) return fail(pair.error());
  SLUICE_TRY(poller_.watch(pair->ours.get(), [this] {
    if (blocked_) write_some();
    read_some();
  }));
  socket_ = std::move(pair->ours);
  on_input_ = std::move(on_input);
  return std::move(pair->theirs);
}

bool Stream::send(std::string_view bytes) {
  if (!socket_) return true;
  if (outbox_.size() + bytes.size() > max_unsent_) return false;
  outbox_ += bytes;
  if (!blocked_) write_some();
  return true;
}

void Stream::write_some() {
  const auto count = ::send(socket_.get(), &outbox_[sent_], outbox_.size() - sent_, MSG_DONTWAIT | MSG_NOSIGNAL);
  if (count >= 0) {
    sent_ += count;
  } else if (errno != EAGAIN && errno != EINTR) {
    sent_ = outbox_.size();
  }
  if (sent_ == outbox_.size()) {
    std::string().swap(outbox_);
    sent_ = 0;
  }
  if (blocked_ == outbox_.empty()) {
    blocked_ = !blocked_;
    poller_.wake_for_output(socket_.get(), blocked_);
  }
}

bool Stream::read_some() {
  if (!socket_) return false;
  std::array<char, kReadBytes> chunk;
  const auto count = ::recv(socket_.get(), chunk.data(), chunk.size(), MSG_DONTWAIT);
  if (count < 0 && (errno == EAGAIN || errno == EINTR)) return false;
  if (count <= 0) close();
  on_input_({chunk.data(), count < 0 ? 0 : static_cast<std::size_t>(count)});
  return count > 0;
}

void Stream::drain() {
  // Counted first, so that a writer that never stops cannot hold the caller.
  int waiting = 0;
  if (!socket_ || ::ioctl(socket_.get(), FIONREAD, &waiting) != 0) return;
  while (waiting > 0 && read_some()) waiting -= kReadBytes;
}

void Stream::close() {
  poller_.forget(socket_.get());
  socket_.reset();
}

}  // namespace sluice::mpi
