#include <fcntl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <deque>

#include "net/loop_test.h"
#include "wire/socket.h"

namespace sluice::net {
namespace {

std::pair<UniqueFd, UniqueFd> socket_pair() {
  std::array<int, 2> ends{-1, -1};
  ::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data());
  return {UniqueFd(ends[0]), UniqueFd(ends[1])};
}

class FileLimit {
 public:
  explicit FileLimit(rlim_t files) {
    ::getrlimit(RLIMIT_NOFILE, &before_);
    const rlimit lowered{files, before_.rlim_max};
    ::setrlimit(RLIMIT_NOFILE, &lowered);
  }
  ~FileLimit() { ::setrlimit(RLIMIT_NOFILE, &before_); }

 private:
  rlimit before_{};
};

class ConnectionTest : public LoopTest {
 protected:
  // Gives the far end.
  UniqueFd connect(End& end) {
    auto [near, far] = socket_pair();
    end.listen(adopt_socket(loop, std::move(near)));
    return std::move(far);
  }
  void connect_both() { b.listen(adopt_socket(loop, connect(a))); }
  void connect_through_splice() { splice(adopt_socket(loop, connect(a)), adopt_socket(loop, connect(b))); }

  void serve() {
    server = serve_unix(loop, path, [this](ConnectionPtr caller) {
               accepted.emplace_back().listen(std::move(caller));
             }).value();
  }

  End a;
  End b;
  std::string path = folder.file("socket");
  std::deque<End> accepted;
  Handle server;
};

TEST_F(ConnectionTest, ServerKnowsTheCallerAndAnswers) {
  serve();
  const auto client = wire::connect_unix(path).value();
  ASSERT_TRUE(wire::send_frame(client.get(), "ping"));
  ASSERT_TRUE(run_until([&] { return !accepted.empty() && accepted[0].frames == Frames{"ping"}; }));
  EXPECT_EQ(accepted[0]->caller().uid, ::geteuid());
  accepted[0]->send("pong");
  wire::FrameBuffer buffer;
  EXPECT_EQ(wire::receive_frame(client.get(), buffer, 0).value(), "pong");
}

TEST_F(ConnectionTest, DroppingSendsAllFirst) {
  connect_both();
  const Frames frames{"", "one", pattern(wire::kMaxFrameBytes, 1), "last"};
  for (const auto& frame : frames) a->send(frame);
  a.connection.reset();
  ASSERT_TRUE(run_until([&] { return b.closed; }));
  EXPECT_TRUE(b.frames == frames);
  EXPECT_FALSE(a.closed);
}

TEST_F(ConnectionTest, FramesMayComeAByteAtATime) {
  const auto far = connect(a);
  std::string bytes;
  for (const auto* frame : {"ab", "", "c"}) wire::append_frame(bytes, frame);
  for (const char byte : bytes) {
    ASSERT_TRUE(write_all(far.get(), {&byte, 1}));
    run_for(1);
  }
  EXPECT_TRUE(run_until([&] { return a.frames == Frames{"ab", "", "c"}; }));
}

TEST_F(ConnectionTest, AnOversizedFrameEndsItAtTheHeader) {
  const auto far = connect(a);
  ASSERT_TRUE(wire::send_frame(far.get(), "good"));
  ASSERT_TRUE(write_all(far.get(), "\xff\xff\xff\xff"));
  ASSERT_TRUE(run_until([&] { return a.closed; }));
  EXPECT_EQ(a.frames, Frames{"good"});
  EXPECT_EQ(read_all(far.get()).value(), "");
}

TEST_F(ConnectionTest, FramesWaitForHandlersWhichMayReplaceOrDropThemselves) {
  auto second = adopt_socket(loop, connect(a));
  for (const auto* frame : {"1", "2", "3"}) a->send(frame);
  run_for(5);
  Frames heard;
  second->receive(
      [&](std::string_view frame) {
        second->receive(
            [&](std::string_view next) {
              second.reset();
              heard.push_back("new " + std::string(next));
            },
            nullptr);
        heard.push_back("old " + std::string(frame));
      },
      nullptr);
  EXPECT_TRUE(heard.empty());
  ASSERT_TRUE(run_until([&] { return a.closed; }));
  EXPECT_EQ(heard, (Frames{"old 1", "new 2"}));
}

TEST_F(ConnectionTest, ACloseWaitsBehindPausedFrames) {
  connect_both();
  b->pause(true);
  a->send("held");
  a->close();
  run_for(10);
  b->send("to nobody");
  run_for(10);
  EXPECT_TRUE(b.frames.empty() && !b.closed);
  b->pause(false);
  ASSERT_TRUE(run_until([&] { return b.closed; }));
  EXPECT_EQ(b.frames, Frames{"held"});
}

TEST_F(ConnectionTest, APausedReaderHoldsTheSenderBackThroughASplice) {
  connect_through_splice();
  b->pause(true);
  std::size_t sent = 0;
  pump(a, 400, 50'000, sent);
  run_for(100);
  EXPECT_LT(sent, 100);
  b->pause(false);
  ASSERT_TRUE(run_until([&] { return b.frames.size() == 400; }));
  EXPECT_TRUE(is_pumped(b.frames, 50'000));
  b->close();
  EXPECT_TRUE(run_until([&] { return a.closed; }));
}

TEST_F(ConnectionTest, ASpliceThatIsFullBothWaysEndsWithItsPeers) {
  auto first = adopt_socket(loop, connect(a));
  auto second = adopt_socket(loop, connect(b));
  splice(first, second);
  const std::array<std::weak_ptr<Connection>, 2> pair{std::exchange(first, {}), std::exchange(second, {})};
  std::array<std::size_t, 2> sent{};
  a->pause(true);
  b->pause(true);
  pump(a, 400, 50'000, sent[0]);
  pump(b, 400, 50'000, sent[1]);
  run_for(100);
  a->close();
  b->close();
  EXPECT_TRUE(run_until([&] { return pair[0].expired() && pair[1].expired(); }));
}

TEST_F(ConnectionTest, ServerOutlastsALackOfDescriptors) {
  serve();
  const auto client = wire::connect_unix(path).value();
  {
    const FileLimit none(0);
    run_for(20);
    EXPECT_TRUE(accepted.empty());
  }
  EXPECT_TRUE(run_until([&] { return accepted.size() == 1; }));
}

TEST_F(ConnectionTest, CallersCannotTakeEveryDescriptor) {
  {
    const FileLimit few(32);
    serve();
  }
  std::deque<End> clients(40);
  for (auto& client : clients) client.listen(adopt_socket(loop, wire::connect_unix(path).value()));
  ASSERT_TRUE(run_until([&] { return clients.back().closed; }));
  EXPECT_EQ(accepted.size(), 28);
  accepted.clear();
  run_for(5);
  const auto later = wire::connect_unix(path).value();
  EXPECT_TRUE(run_until([&] { return accepted.size() == 1; }));
}

}  // namespace
}  // namespace sluice::net
