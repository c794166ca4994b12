#include "supervisor/daemon_link.h"

#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "wire/codec.h"

namespace sluice::supervisor {

DaemonLink::DaemonLink(UniqueFd listener, Handlers handlers)
    : listener_(std::move(listener)), handlers_(std::move(handlers)) {
  accept();
}

bool DaemonLink::accept() {
  connection_.reset(::accept4(listener_.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
  inbox_ = {};
  outbox_.clear();
  sent_ = 0;
  return connected();
}

void DaemonLink::send(const wire::FromSupervisor& message) {
  if (connected()) wire::append_frame(outbox_, wire::encode(message));
}

void DaemonLink::tend(Poller& poller) {
  if (!connected()) {
    return poller.watch(listener_.get(), POLLIN, [this] {
      if (accept()) handlers_.on_return();
    });
  }
  flush();
  poller.watch(connection_.get(), outbox_.empty() ? POLLIN : POLLIN | POLLOUT, [this] { read(); });
}

void DaemonLink::flush() {
  if (outbox_.empty()) return;
  const auto count = ::send(connection_.get(), outbox_.data() + sent_, outbox_.size() - sent_, MSG_NOSIGNAL);
  if (count < 0 && errno == EAGAIN) return;
  // After an error the connection stays, for what the daemon sent before it went.
  sent_ = count < 0 ? outbox_.size() : sent_ + count;
  if (sent_ >= outbox_.size() - sent_) outbox_.erase(0, std::exchange(sent_, 0));
}

void DaemonLink::read() {
  static std::array<char, 128 << 10> chunk;
  const auto count = ::read(connection_.get(), chunk.data(), chunk.size());
  if (count < 0 && errno == EAGAIN) return;
  if (count <= 0) return connection_.reset();
  inbox_.append({chunk.data(), static_cast<std::size_t>(count)});
  while (true) {
    const auto frame = inbox_.next();
    if (!frame) return connection_.reset();
    if (!*frame) return;
    // A newer daemon may have orders that this release does not know.
    if (auto message = wire::decode<wire::ToSupervisor>(**frame)) handlers_.on_message(std::move(*message));
  }
}

}  // namespace sluice::supervisor
