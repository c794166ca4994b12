#include "node/display_exchange.h"

#include <utility>

#include "net/socket.h"

namespace sluice::node {
namespace {

constexpr std::size_t kMaxWaitingCalls = 256;
constexpr std::int64_t kAnswerMs = 30'000;
constexpr std::string_view kRing = "ring";

class Stream final : public net::Connection, public net::Socket::Owner {
 public:
  void receive(OnFrame on_frame, OnClose on_close) override {
    on_frame_ = std::move(on_frame);
    on_close_ = std::move(on_close);
  }
  void send(std::string_view frame) override { socket.write(frame); }
  // The other end sees all that was sent, and then closes in its turn.
  void close(net::CloseCause /*cause*/) override {
    is_closed_ = true;
    receive(nullptr, nullptr);
    on_drained_ = nullptr;
    socket.want_read(true);
    if (socket.backlog() == 0) socket.close();
  }
  void pause(bool paused) override { socket.want_read(!paused); }
  std::size_t backlog() const override { return socket.backlog(); }
  void when_drained(net::Callback callback) override { on_drained_ = std::move(callback); }
  net::Caller caller() const override { return {}; }

  void socket_read(std::string_view bytes) override {
    if (const auto on_frame = on_frame_) on_frame(bytes);
  }
  void socket_drained() override {
    if (is_closed_) return socket.close();
    if (const auto on_drained = std::exchange(on_drained_, nullptr)) on_drained();
  }
  void socket_ended() override {
    const auto on_close = on_close_;
    close(net::CloseCause::Closed);
    if (on_close) on_close(net::CloseCause::Closed);
  }

  net::Socket socket;

 private:
  OnFrame on_frame_;
  OnClose on_close_;
  net::Callback on_drained_;
  bool is_closed_ = false;
};

}  // namespace

net::ConnectionPtr adopt_stream(net::Loop& loop, UniqueFd socket) {
  auto stream = std::make_shared<Stream>();
  stream->socket.open(loop, std::move(socket), stream);
  return stream;
}

void DisplayExchange::take(AttemptId job, net::ConnectionPtr connection, wire::UseDisplay request) {
  using Role = wire::UseDisplay::Role;
  auto& [owner, calls] = displays_[job];
  connection->receive([](std::string_view /*frame*/) {}, [](net::CloseCause) {});
  if (request.role == Role::Offer) {
    owner = std::move(connection);
    for (std::size_t call = 0; call < calls.size(); ++call) owner->send(kRing);
  } else if (request.role == Role::Call && calls.size() < kMaxWaitingCalls) {
    connection->pause(true);
    const auto call = calls.insert(calls.end(), {std::move(connection), std::move(request.setup)});
    call->timeout = loop_.after(kAnswerMs, [&waiting = calls, call] {
      call->connection->close();
      waiting.erase(call);
    });
    if (owner && owner->backlog() == 0) owner->send(kRing);
  } else if (request.role == Role::Answer && !calls.empty()) {
    connection->send(calls.front().setup);
    net::splice(connection, calls.front().connection);
    calls.pop_front();
  } else {
    connection->close();
  }
}

void DisplayExchange::forget(AttemptId job) {
  const auto display = displays_.extract(job);
  if (!display) return;
  for (const auto& call : display.mapped().calls) call.connection->close();
}

}  // namespace sluice::node
