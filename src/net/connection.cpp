#include "net/connection.h"

#include <sys/socket.h>
#include <unistd.h>

#include <unordered_map>

#include "base/text.h"
#include "net/closing_pointer.h"
#include "net/socket.h"
#include "net/stream.h"
#include "wire/socket.h"

namespace sluice::net {
namespace {

// A paused connection reads this far ahead, so that it still notices a close.
constexpr std::size_t kReadAheadBytes = 64 << 10;
constexpr std::size_t kSpliceBacklogBytes = 256 << 10;
constexpr std::size_t kMaxInboxBytesOfUser = 8 * wire::kMaxFrameBytes;

// What the callers of one listener hold, so that none of them can take all of the daemon's descriptors or memory.
class Quotas {
 public:
  bool admit(UserId uid) {
    const bool room =
        is_privileged(uid) ? connections_ < limit_ / 8 * 7 : connections_ < limit_ / 4 * 3 && held_by(uid) < limit_ / 4;
    if (!room) return false;
    ++connections_;
    ++users_[uid].connections;
    return true;
  }

  void release(UserId uid) {
    --connections_;
    if (--users_[uid].connections == 0) users_.erase(uid);
  }

  // Whether the user is still within bounds.
  bool resize_inbox(UserId uid, std::size_t from, std::size_t to) {
    return (users_[uid].inbox_bytes += to - from) <= kMaxInboxBytesOfUser || is_privileged(uid);
  }

 private:
  struct Share {
    std::size_t connections = 0;
    std::size_t inbox_bytes = 0;
  };

  bool is_privileged(UserId uid) const { return uid == 0 || uid == own_uid_; }
  std::size_t held_by(UserId uid) const { return users_.contains(uid) ? users_.at(uid).connections : 0; }

  UserId own_uid_ = ::geteuid();
  std::size_t limit_ = descriptor_limit();
  std::size_t connections_ = 0;
  std::unordered_map<UserId, Share> users_;
};

class UnixConnection final : public Stream, public Socket::Owner {
 public:
  // `quotas`, if any, has admitted the caller.
  static ConnectionPtr start(Loop& loop, UniqueFd fd, Caller caller, std::shared_ptr<Quotas> quotas) {
    const auto connection = std::make_shared<UnixConnection>(loop, caller);
    connection->quotas_ = std::move(quotas);
    connection->socket_.open(loop, std::move(fd), connection);
    return closing_pointer<Connection>(connection);
  }

  using Stream::Stream;
  ~UnixConnection() override {
    if (!quotas_) return;
    quotas_->resize_inbox(caller().uid, counted_bytes_, 0);
    quotas_->release(caller().uid);
  }

  std::size_t backlog() const override { return socket_.backlog(); }

 private:
  void transmit(std::string_view header, std::string_view frame) override { socket_.write(header, frame); }

  void finish(CloseCause /*cause*/) override {
    finishing_ = true;
    if (socket_.backlog() == 0) socket_.close();
    socket_.want_read(true);
  }

  void inbox_changed() override {
    socket_.want_read(finishing_ || !has_frame() || inbox_bytes() < kReadAheadBytes);
    const auto before = std::exchange(counted_bytes_, inbox_bytes());
    if (quotas_ && !quotas_->resize_inbox(caller().uid, before, counted_bytes_) && counted_bytes_ > before) {
      refuse(format("that user's unread messages exceed {} bytes", kMaxInboxBytesOfUser));
    }
  }

  void socket_read(std::string_view bytes) override {
    if (!finishing_) arrived(bytes);
  }
  void socket_drained() override { finishing_ ? socket_.close() : drained(); }
  void socket_ended() override { ended(CloseCause::Closed); }

  Socket socket_;
  std::shared_ptr<Quotas> quotas_;
  std::size_t counted_bytes_ = 0;
  bool finishing_ = false;
};

void forward(const ConnectionPtr& from, const ConnectionPtr& to) {
  from->receive(
      [from, to](std::string_view frame) {
        to->send(frame);
        if (to->backlog() < kSpliceBacklogBytes) return;
        from->pause(true);
        to->when_drained([from] { from->pause(false); });
      },
      [to](CloseCause cause) { to->close(cause); });
}

}  // namespace

Caller caller_of(int fd) {
  // Nobody's ids, should the kernel not answer.
  ucred peer{.uid = static_cast<uid_t>(-1), .gid = static_cast<gid_t>(-1)};
  socklen_t size = sizeof peer;
  ::getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size);
  return {peer.uid, peer.gid};
}

ConnectionPtr adopt_socket(Loop& loop, UniqueFd fd) {
  const auto caller = caller_of(fd.get());
  return adopt_socket_of(loop, std::move(fd), caller);
}

ConnectionPtr adopt_socket_of(Loop& loop, UniqueFd fd, Caller caller) {
  return UnixConnection::start(loop, std::move(fd), caller, nullptr);
}

Result<Handle> serve_unix(Loop& loop, const std::string& path, OnConnection on_connection) {
  auto listener = wire::listen_unix(path, 0666);
  if (!listener) return fail(listener.error());
  auto admit = [&loop, quotas = std::make_shared<Quotas>(), on_connection = std::move(on_connection)](UniqueFd fd) {
    const auto caller = caller_of(fd.get());
    if (quotas->admit(caller.uid)) return on_connection(UnixConnection::start(loop, std::move(fd), caller, quotas));
    warn_sparingly(format("turned away user {}: too many connections", caller.uid));
  };
  return accept_connections(loop, std::move(*listener), std::move(admit));
}

void splice(const ConnectionPtr& a, const ConnectionPtr& b) {
  forward(a, b);
  forward(b, a);
  a->pause(false);
  b->pause(false);
}

}  // namespace sluice::net
