#include "net/link.h"

#include <fcntl.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <list>

#include "log/log.h"
#include "net/closing_pointer.h"
#include "net/multiplexer.h"
#include "net/pacer.h"
#include "net/socket.h"
#include "net/tcp.h"
#include "net/tls.h"

namespace sluice::net {
namespace {

constexpr std::int64_t kHandshakeMs = 20'000;
constexpr std::size_t kMaxHandshakes = 1024;
constexpr std::chrono::seconds kHandshakeGrace{2};
// A fleet that speaks at once must not hold up a command. A turn accepts one caller, whose handshake takes two reads.
constexpr std::size_t kHandshakeReadsPerTurn = 3;
constexpr std::size_t kLinkReadsPerTurn = 32;
constexpr std::int64_t kNoDescriptorPauseMs = 100;
constexpr std::size_t kMaxApplicantBytes = 16 << 10;
// How long a closed link may take to deliver what it still has.
constexpr std::int64_t kLingerMs = 30'000;
// The most bulk data that an urgent frame may find ahead of it in this process.
constexpr std::size_t kBurstBytes = 256 << 10;

class TlsLink final : public Link, public Socket::Owner, public std::enable_shared_from_this<TlsLink> {
 public:
  using OnHandshake = std::function<void(bool proved)>;

  TlsLink(Loop& loop, const Credentials& credentials, Side side, std::string address, PeerIdentity expected = {})
      : loop_(loop),
        side_(side),
        address_(std::move(address)),
        peer_(std::move(expected)),
        tls_(credentials, side),
        streams_(std::make_shared<Multiplexer>(loop, side, [this] { flush_later(); })) {}

  ~TlsLink() override { streams_->end(CloseCause::Lost); }

  void start(UniqueFd fd, OnHandshake on_handshake) {
    on_handshake_ = std::move(on_handshake);
    own_address_ = local_address(fd.get());
    socket_.open(loop_, std::move(fd), shared_from_this());
    deadline_ = loop_.after(kHandshakeMs, [this] { refuse(Error{.detail = "the TLS handshake took too long"}); });
    if (side_ == Side::Dialler) socket_read({});
  }

  void pace_reads(std::shared_ptr<Pacer> pacer) { socket_.pace_reads(std::move(pacer)); }

  void abort() {
    const auto self = shared_from_this();
    deadline_.reset();
    socket_.close();
    streams_->end(CloseCause::Lost);
    if (on_handshake_) std::exchange(on_handshake_, nullptr)(false);
  }

  void receive(OnFrame on_frame, OnClose on_close) override {
    streams_->own().receive(std::move(on_frame), std::move(on_close));
  }
  void send(std::string_view frame) override { streams_->own().send(frame); }
  void pause(bool paused) override { streams_->own().pause(paused); }
  std::size_t backlog() const override { return streams_->own().backlog(); }
  void when_drained(Callback callback) override { streams_->own().when_drained(std::move(callback)); }
  Caller caller() const override { return {static_cast<UserId>(-1), static_cast<GroupId>(-1)}; }
  const PeerIdentity& peer() const override { return peer_; }
  const Proof& proof() const override { return proof_; }
  std::string peer_address() const override { return address_; }
  std::string own_address() const override { return own_address_; }
  const std::optional<Error>& failure() const override { return failure_; }
  void admit() override {
    admitted_ = true;
    if (!closed_) deadline_.reset();
  }
  ConnectionPtr open_channel(Caller caller) override { return streams_->open_channel(caller); }
  void accept_channels(OnConnection on_channel) override { streams_->accept_channels(std::move(on_channel)); }

  // It sends at once, since the loop may have stopped.
  void close(CloseCause cause = CloseCause::Closed) override {
    if (std::exchange(closed_, true)) return;
    const auto self = shared_from_this();
    if (!streams_->is_over()) deadline_ = loop_.after(kLingerMs, [this] { abort(); });
    flush();
    streams_->close(cause);
    flush();
    if (cause == CloseCause::Lost) abort();
  }

 private:
  void socket_read(std::string_view bytes) override {
    tls_.feed(bytes);
    const auto outcome = digest();
    socket_.write(tls_.take_output());
    if (!outcome) return refuse(outcome.error());
    if (streams_->is_over() && !sent_close_) abort();
  }

  void socket_drained() override { flush(); }
  void socket_ended() override { abort(); }

  Result<> digest() {
    if (!proved_) SLUICE_TRY(shake_hands());
    std::array<char, 128 << 10> plain;
    while (proved_) {
      const auto count = tls_.read(plain);
      if (!count) return fail(count.error());
      if (*count == 0) break;
      if (peer_.role == Role::Applicant && !admitted_ && (applicant_bytes_ += *count) > kMaxApplicantBytes) {
        return fail("it has no certificate, and says too much");
      }
      SLUICE_TRY(streams_->arrived({plain.data(), *count}));
    }
    return {};
  }

  Result<> shake_hands() {
    const auto complete = tls_.handshake();
    if (!complete) return fail(complete.error());
    if (!*complete) return {};
    auto found = tls_.peer();
    if (!found) return fail(found.error());
    if (side_ == Side::Dialler && (found->role != peer_.role || (!peer_.name.empty() && found->name != peer_.name))) {
      return fail(ErrorCode::AccessDenied, format("it is '{}', and not the daemon that was dialled", found->name));
    }
    peer_ = std::move(*found);
    proof_ = tls_.proof();
    proved_ = true;
    if (!closed_ && peer_.role != Role::Applicant) deadline_.reset();
    flush();
    if (on_handshake_) std::exchange(on_handshake_, nullptr)(true);
    return {};
  }

  void refuse(const Error& error) {
    warn_sparingly(format("dropped the link with {}: {}", address_, error.detail));
    failure_ = error;
    abort();
  }

  // All frames of one turn of the loop share a TLS record and a system call.
  void flush_later() {
    if (std::exchange(flush_posted_, true)) return;
    loop_.post([weak = weak_from_this()] {
      const auto self = weak.lock();
      if (!self) return;
      self->flush();
      self->flush_posted_ = false;
      if (self->proved_ && self->streams_->has_channel_data() && self->socket_.backlog() == 0) self->flush_later();
    });
  }

  void flush() {
    if (!proved_) return;
    if (!streams_->is_over()) {
      const auto written = tls_.write(streams_->collect(socket_.backlog() == 0 ? kBurstBytes : 0));
      if (!written) return refuse(written.error());
      sent_close_ = streams_->is_over();
      socket_.write(tls_.take_output());
    }
    if (socket_.backlog() != 0) return;
    // The other end closes first. Closing with unread input would reset the connection, and lose our last bytes.
    if (sent_close_) socket_.end_output();
    if (streams_->has_channel_data()) flush_later();
  }

  Loop& loop_;
  Side side_;
  std::string address_;
  std::string own_address_;
  Proof proof_;
  std::optional<Error> failure_;
  std::size_t applicant_bytes_ = 0;
  PeerIdentity peer_;  // Until the handshake is done, whom we expect.
  TlsSession tls_;
  Socket socket_;
  std::shared_ptr<Multiplexer> streams_;
  Handle deadline_;
  OnHandshake on_handshake_;
  bool proved_ = false;
  bool admitted_ = false;
  bool closed_ = false;
  bool sent_close_ = false;
  bool flush_posted_ = false;
};

class LinkServer : public std::enable_shared_from_this<LinkServer> {
 public:
  LinkServer(Loop& loop, CredentialsPtr credentials, std::function<void(LinkPtr)> on_link)
      : loop_(loop), credentials_(std::move(credentials)), on_link_(std::move(on_link)) {}

  void listen(UniqueFd fd) {
    listener_ = std::move(fd);
    adjust();
  }

  void close() {
    listener_.reset();
    acceptor_.reset();
    make_room_.reset();
    while (!strangers_.empty()) strangers_.front().link->abort();
  }

 private:
  struct Stranger {
    std::shared_ptr<TlsLink> link;
    std::chrono::steady_clock::time_point arrival;
  };

  void greet(UniqueFd fd) {
    const auto link = std::make_shared<TlsLink>(loop_, *credentials_, Side::Listener, remote_address(fd.get()));
    const auto place = strangers_.insert(strangers_.end(), {link, std::chrono::steady_clock::now()});
    link->pace_reads(handshakes_);
    link->start(std::move(fd), [self = shared_from_this(), place](bool proved) {
      const auto known = std::move(place->link);
      self->strangers_.erase(place);
      self->adjust();
      known->pace_reads(self->reads_);
      if (proved) self->on_link_(closing_pointer<Link>(known));
    });
    adjust();
  }

  // While it is full, callers wait in the kernel's queue: a fleet that comes at once must not push itself out. The
  // oldest gives way after a moment, so that idle connections cannot keep a real daemon out.
  void adjust() {
    if (!listener_) return;
    make_room_.reset();
    if (strangers_.size() < max_strangers_) return resume();
    acceptor_.reset();
    const auto left = strangers_.front().arrival + kHandshakeGrace - std::chrono::steady_clock::now();
    make_room_ = loop_.after(std::max<std::int64_t>(left / std::chrono::milliseconds(1), 0), [this] {
      warn_sparingly(format("dropped the link with {}: too many handshakes", strangers_.front().link->peer_address()));
      strangers_.front().link->abort();
    });
  }

  void resume() {
    if (acceptor_) return;
    if (UniqueFd copy{::fcntl(listener_.get(), F_DUPFD_CLOEXEC, 0)}) {
      acceptor_ = accept_connections(loop_, std::move(copy), std::bind_front(&LinkServer::greet, this));
    } else {
      make_room_ = loop_.after(kNoDescriptorPauseMs, [this] { adjust(); });
    }
  }

  Loop& loop_;
  CredentialsPtr credentials_;
  std::function<void(LinkPtr)> on_link_;
  std::size_t max_strangers_ = std::clamp<std::size_t>(descriptor_limit() / 8, 1, kMaxHandshakes);
  std::list<Stranger> strangers_;
  std::shared_ptr<Pacer> handshakes_ = std::make_shared<Pacer>(loop_, kHandshakeReadsPerTurn);
  std::shared_ptr<Pacer> reads_ = std::make_shared<Pacer>(loop_, kLinkReadsPerTurn);
  UniqueFd listener_;
  Handle acceptor_;
  Handle make_room_;
};

}  // namespace

Result<LinkListener> serve_links(Loop& loop, const CredentialsPtr& credentials, const std::string& address,
                                 std::uint16_t port, std::function<void(LinkPtr)> on_link) {
  auto fd = listen_tcp(address, port);
  if (!fd) return fail(fd.error());
  const auto bound_port = local_port(fd->get());
  const auto server = std::make_shared<LinkServer>(loop, credentials, std::move(on_link));
  server->listen(std::move(*fd));
  return LinkListener{closing_pointer<void>(server), bound_port};
}

LinkPtr dial(Loop& loop, const CredentialsPtr& credentials, const std::string& address, std::uint16_t port,
             const PeerIdentity& expected) {
  const auto link = std::make_shared<TlsLink>(loop, *credentials, Side::Dialler, address, expected);
  if (auto fd = connect_tcp(address, port)) {
    link->start(std::move(*fd), nullptr);
  } else {
    log::debug("cannot dial {}", describe(fd.error()));
    link->abort();
  }
  return closing_pointer<Link>(link);
}

}  // namespace sluice::net
