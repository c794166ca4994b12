#include "net/link.h"

#include <openssl/ssl.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include <array>
#include <deque>
#include <filesystem>
#include <random>

#include "net/authority.h"
#include "net/loop_test.h"
#include "net/multiplexer.h"
#include "net/openssl.h"
#include "net/tcp.h"
#include "net/uplink.h"

namespace sluice::net {
namespace {

constexpr const char* kHost = "127.0.0.1";

PeerIdentity controller() { return {Role::Controller, "controller"}; }
PeerIdentity node() { return {Role::Node, "n" + std::string(100, '1')}; }

class LinkTest : public LoopTest {
 protected:
  CredentialsPtr issue(const PeerIdentity& holder, const std::string& authority = "ours") {
    Authority::open(folder.file(authority)).value().issue(holder, folder.file("issued")).value();
    return load_credentials(folder.file("issued")).value();
  }

  void serve(const CredentialsPtr& credentials) {
    listener = serve_links(loop, credentials, kHost, 0, [this](const LinkPtr& link) {
                 served = link;
                 server.listen(link);
                 link->accept_channels([this](ConnectionPtr channel) {
                   frames_before_channel = server.frames.size();
                   channels.emplace_back().listen(std::move(channel));
                 });
               }).value();
  }

  void dial_as(const CredentialsPtr& credentials, const PeerIdentity& expected = controller()) {
    client = {};
    dialled = dial(loop, credentials, kHost, listener.port, expected);
    client.listen(dialled);
  }

  void connect() {
    serve(issue(controller()));
    dial_as(issue(node()));
  }

  void expect_refusal() {
    client->send("secret");
    ASSERT_TRUE(run_until([&] { return client.closed; }));
    EXPECT_EQ(client.closed, CloseCause::Lost);
    EXPECT_TRUE(server.frames.empty());
  }

  // A client that is not ours, which shakes hands and waits for the server to hang up.
  void visit(int version, const std::string& key_file) {
    const Owned<SSL_CTX, SSL_CTX_free> context(SSL_CTX_new(TLS_client_method()));
    SSL_CTX_set_max_proto_version(context.get(), version);
    SSL_CTX_use_certificate_file(context.get(), key_file.c_str(), SSL_FILETYPE_PEM);
    SSL_CTX_use_PrivateKey_file(context.get(), key_file.c_str(), SSL_FILETYPE_PEM);
    const Owned<SSL, SSL_free> session(SSL_new(context.get()));
    const auto fd = connect_tcp(kHost, listener.port).value();
    SSL_set_fd(session.get(), fd.get());
    SSL_set_connect_state(session.get());
    EXPECT_TRUE(run_until([&] {
      char byte = 0;
      return served || SSL_get_error(session.get(), SSL_read(session.get(), &byte, 1)) == SSL_ERROR_SSL;
    }));
  }

  LinkListener listener;
  LinkPtr served;
  LinkPtr dialled;
  End server;
  End client;
  std::deque<End> channels;
  std::size_t frames_before_channel = 0;
};

TEST_F(LinkTest, BothEndsLearnWhoTheOtherIs) {
  serve(issue(controller()));
  dial_as(issue(node()), {Role::Controller, ""});
  client->send("hello");
  ASSERT_TRUE(run_until([&] { return server.frames == Frames{"hello"}; }));
  EXPECT_EQ(served->peer(), node());
  EXPECT_EQ(served->peer_address(), kHost);
  EXPECT_EQ(dialled->peer(), controller());
}

TEST_F(LinkTest, ClientOfAnotherClusterIsRefused) {
  serve(issue(controller()));
  // It trusts our authority, and its own certificate is from another.
  const auto ours = read_key_file(folder.file("issued"), 2).value();
  issue(node(), "theirs");
  const auto theirs = read_key_file(folder.file("issued"), 2).value();
  ASSERT_TRUE(write_key_file(folder.file("mixed"), *theirs.key,
                             {theirs.certificates[0].get(), ours.certificates[1].get()}, Durability::ProcessCrash));
  dial_as(load_credentials(folder.file("mixed")).value());
  expect_refusal();
  EXPECT_FALSE(served);
}

TEST_F(LinkTest, ServerOfAnotherClusterIsRefused) {
  serve(issue(controller(), "theirs"));
  dial_as(issue(node()));
  expect_refusal();
}

TEST_F(LinkTest, WrongRoleOrNameIsRefused) {
  serve(issue({Role::Node, "controller"}));
  for (const auto& expected : {controller(), node()}) {
    dial_as(issue(node()), expected);
    expect_refusal();
  }
}

TEST_F(LinkTest, OnlyTls13WithACertificateIsAdmitted) {
  serve(issue(controller()));
  visit(TLS1_3_VERSION, folder.file("none"));
  visit(TLS1_2_VERSION, folder.file("issued"));
  visit(TLS1_3_VERSION, folder.file("ours"));
  EXPECT_FALSE(served);
  visit(TLS1_3_VERSION, folder.file("issued"));
  EXPECT_TRUE(served);
}

TEST_F(LinkTest, GarbageAndSilenceKeepNobodyOut) {
  serve(issue(controller()));
  const auto silent = connect_tcp(kHost, listener.port).value();
  const auto noisy = connect_tcp(kHost, listener.port).value();
  ASSERT_TRUE(run_until([&] { return ::send(noisy.get(), "GET / HTTP/1.0\r\n\r\n", 18, MSG_NOSIGNAL) > 0; }));
  std::array<char, 64> alert{};
  EXPECT_TRUE(run_until([&] { return ::recv(noisy.get(), alert.data(), alert.size(), 0) == 0; }));
  dial_as(issue(node()));
  EXPECT_TRUE(run_until([&] { return served != nullptr; }));
}

TEST_F(LinkTest, DiallingNobodyIsLost) {
  serve(issue(controller()));
  listener.handle.reset();
  dial_as(issue(node()));
  expect_refusal();
  End nowhere;
  nowhere.listen(dial(loop, issue(node()), "not an address", 1, controller())->open_channel({}));
  EXPECT_TRUE(run_until([&] { return nowhere.closed == CloseCause::Lost; }));
}

TEST_F(LinkTest, AnExpiredOrRevokedCertificateMakesNoLink) {
  const auto ours = issue(controller());
  serve(ours);
  const auto certified = [&](const Proof& proof) {
    const auto key = open_own_key(folder.file("key")).value();
    const auto certificates = Authority::open(folder.file("ours")).value().certify(node(), key, proof).value();
    install_certificates(folder.file("key"), certificates, folder.file("joined")).value();
    return load_credentials(folder.file("joined")).value();
  };
  const Instant now = std::time(nullptr);
  set_revoked(*ours, {3});
  for (const auto& proof : {Proof{1, now - 10}, Proof{3, now + 100}}) {
    dial_as(certified(proof));
    expect_refusal();
  }
  dial_as(certified({5, now + 100}));
  ASSERT_TRUE(run_until([&] { return served; }));
  EXPECT_EQ(served->proof().serial, 5);
  EXPECT_EQ(served->proof().expires, now + 100);
}

TEST_F(LinkTest, AnApplicantIsHeardOnlyWhereInvitedAndOnlyBriefly) {
  const auto ours = issue(controller());
  serve(ours);
  const auto applicant = pinned_credentials(Authority::open(folder.file("ours")).value().public_key()).value();
  dial_as(applicant);
  expect_refusal();
  admit_applicants(*ours);
  dial_as(applicant);
  client->send("hello");
  client->send(std::string(20'000, 'x'));
  ASSERT_TRUE(run_until([&] { return client.closed; }));
  EXPECT_EQ(served->peer().role, Role::Applicant);
  EXPECT_LE(server.frames.size(), 1);
}

TEST_F(LinkTest, AnUplinkLeavesASilentControllerForOneThatAnswers) {
  serve(issue(controller()));
  End standby;
  const auto second = serve_links(loop, issue(controller()), "127.0.0.2", listener.port,
                                  [&](const LinkPtr& link) { standby.listen(link); });
  ASSERT_TRUE(second);
  Frames heard;
  Uplink uplink(loop, issue(node()), listener.port,
                {[] { return "hello"; }, [] { return "beat"; },
                 [&](std::string_view frame) { heard.emplace_back(frame); }, [](const std::string& /*why*/) {}});
  uplink.set_addresses({"127.0.0.3", "127.0.0.2", "localhost"});
  ASSERT_TRUE(run_until([&] { return !server.frames.empty() && !standby.frames.empty(); }));
  server->send("first");
  ASSERT_TRUE(run_until([&] { return standby.closed; }));
  End command;
  command.listen(uplink.open_channel({}));
  ASSERT_TRUE(run_until([&] { return standby.frames.size() == 2; }));
  EXPECT_FALSE(command.closed);
  standby->send("second");
  ASSERT_TRUE(run_until([&] { return command.closed && server.closed; }));
  EXPECT_EQ(heard, (Frames{"first", "second"}));
  EXPECT_EQ(command.closed, CloseCause::Lost);
}

TEST_F(LinkTest, ACrowdGetsInWholeThoughIdleConnectionsCameFirst) {
  const auto ours = issue(controller());
  const auto theirs = issue(node());
  std::vector<LinkPtr> accepted;
  rlimit usual{};
  ::getrlimit(RLIMIT_NOFILE, &usual);
  const rlimit room_for_eight{64, usual.rlim_max};
  ::setrlimit(RLIMIT_NOFILE, &room_for_eight);
  listener = serve_links(loop, ours, kHost, 0, [&](LinkPtr link) { accepted.push_back(std::move(link)); }).value();
  ::setrlimit(RLIMIT_NOFILE, &usual);
  std::array<UniqueFd, 8> idle;
  for (auto& fd : idle) fd = connect_tcp(kHost, listener.port).value();
  std::array<LinkPtr, 40> crowd;
  for (auto& link : crowd) link = dial(loop, theirs, kHost, listener.port, controller());
  EXPECT_TRUE(run_until([&] { return accepted.size() == crowd.size(); }));
}

TEST_F(LinkTest, KeyFilesArePrivateAndDamageIsNamed) {
  const auto authority = Authority::open(folder.file("ours")).value();
  issue(node());
  const auto path = folder.file("issued");
  for (const auto& file : {path, folder.file("ours")}) {
    EXPECT_EQ(std::filesystem::status(file).permissions(), std::filesystem::perms{0600});
  }
  EXPECT_TRUE(authority.has_issued(node(), path));
  EXPECT_FALSE(authority.has_issued(controller(), path));
  EXPECT_FALSE(Authority::open(folder.file("theirs")).value().has_issued(node(), path));
  std::filesystem::resize_file(path, 300);
  EXPECT_FALSE(authority.has_issued(node(), path));
  EXPECT_TRUE(load_credentials(path).error().detail.starts_with(path + ": a certificate is missing"));
}

TEST_F(LinkTest, AChannelArrivesAfterEarlierFramesWithItsCaller) {
  connect();
  const Frames frames{pattern(3 * kChannelWindowBytes, 1), "small"};
  for (const auto& frame : frames) client->send(frame);
  End channel;
  channel.listen(dialled->open_channel({1000, 100}));
  ASSERT_TRUE(run_until([&] { return !channels.empty(); }));
  EXPECT_EQ(frames_before_channel, 2);
  EXPECT_TRUE(server.frames == frames);
  EXPECT_EQ(channels[0]->caller().uid, 1000);
  EXPECT_EQ(channels[0]->caller().gid, 100);
  channels[0]->send("bye");
  channels[0]->close(CloseCause::Lost);
  ASSERT_TRUE(run_until([&] { return channel.closed == CloseCause::Lost; }));
  EXPECT_EQ(channel.frames, Frames{"bye"});
}

TEST_F(LinkTest, AStalledChannelDelaysNothingElse) {
  connect();
  std::array<End, 2> ends;
  for (auto& end : ends) end.listen(dialled->open_channel({}));
  ASSERT_TRUE(run_until([&] { return channels.size() == 2; }));
  channels[0]->pause(true);
  std::array<std::size_t, 2> sent{};
  pump(ends[0], 300, 50'000, sent[0]);
  pump(ends[1], 300, 50'000, sent[1]);
  client->send("control");
  ASSERT_TRUE(run_until([&] { return channels[1].frames.size() == 300 && server.frames.size() == 1; }));
  EXPECT_LE(sent[0], kChannelWindowBytes / 50'000 + 2);
  channels[0]->pause(false);
  ASSERT_TRUE(run_until([&] { return channels[0].frames.size() == 300; }));
  EXPECT_TRUE(is_pumped(channels[0].frames, 50'000) && is_pumped(channels[1].frames, 50'000));
}

TEST_F(LinkTest, DroppingALinkDeliversWhatWasSentAndLosesOpenChannels) {
  connect();
  const auto big = pattern(4 * kChannelWindowBytes, 2);
  End open;
  open.listen(dialled->open_channel({}));
  ASSERT_TRUE(run_until([&] { return channels.size() == 1; }));
  dialled->open_channel({})->send(big);
  client->send(big);
  client.connection = dialled = nullptr;
  ASSERT_TRUE(run_until([&] { return server.closed && channels[0].closed && open.closed; }));
  EXPECT_EQ(server.closed, CloseCause::Closed);
  EXPECT_TRUE(server.frames == Frames{big} && channels.at(1).frames == Frames{big});
  EXPECT_EQ(channels[1].closed, CloseCause::Closed);
  EXPECT_EQ(channels[0].closed, CloseCause::Lost);
  EXPECT_EQ(open.closed, CloseCause::Lost);
}

TEST_F(LinkTest, ALinkDroppedBeforeItsHandshakeStillDelivers) {
  connect();
  client->send("only");
  client.connection = dialled = nullptr;
  ASSERT_TRUE(run_until([&] { return server.closed; }));
  EXPECT_EQ(server.frames, Frames{"only"});
}

TEST_F(LinkTest, RandomTrafficArrivesWholeAndInOrder) {
  connect();
  constexpr std::size_t kChannels = 12;
  std::array<End, kChannels> ends;
  for (auto& end : ends) end.listen(dialled->open_channel({}));
  ASSERT_TRUE(run_until([&] { return channels.size() == kChannels; }));
  std::mt19937 dice(1);
  std::array<std::array<Frames, kChannels>, 2> sent;
  for (std::size_t turn = 0; turn < 1500; ++turn) {
    const auto side = dice() % 2;
    const auto index = dice() % kChannels;
    auto& end = side == 0 ? ends[index] : channels[index];
    end->send(sent[side][index].emplace_back(pattern(dice() % (dice() % 20 == 0 ? 1'000'000 : 3000), turn)));
    end->pause(dice() % 2 == 0);
    if (dice() % 20 == 0) run_for(0);
  }
  for (std::size_t index = 0; index < kChannels; ++index) {
    ends[index]->pause(false);
    channels[index]->pause(false);
    EXPECT_TRUE(
        run_until([&] { return channels[index].frames == sent[0][index] && ends[index].frames == sent[1][index]; }));
  }
}

// Its kind, channel and first argument.
std::string packet(std::uint32_t kind, std::uint32_t channel, std::uint32_t argument) {
  const std::array words{htole32(kind), htole32(channel), htole32(argument), 0U};
  return {reinterpret_cast<const char*>(words.data()), sizeof words};
}

TEST_F(LinkTest, APeerThatBreaksTheRulesIsCaught) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {packet(9, 0, 0), "it sent a packet of an unknown kind"},
      {packet(1, 2, 0), "it opened a channel under a wrong number"},
      {packet(1, 1, 0) + packet(1, 1, 0), "it opened a channel under a wrong number"},
      {packet(2, 0, kChannelWindowBytes + 1), "it overran a window"},
      {packet(3, 0, 1), "it gave credit for nothing"},
  };
  for (const auto& [bytes, complaint] : cases) {
    const auto outcome = std::make_shared<Multiplexer>(loop, Side::Listener, [] {})->arrived(bytes);
    EXPECT_EQ(outcome ? "" : outcome.error().detail, complaint);
  }
}

}  // namespace
}  // namespace sluice::net
