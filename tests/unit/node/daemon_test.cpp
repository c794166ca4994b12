// A real node daemon in a child process, with the test as its controller and as other nodes.
#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <deque>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "base/text.h"
#include "net/authority.h"
#include "node/node_daemon.h"
#include "node/peer_messages.h"
#include "scratch_folder.h"
#include "wire/codec.h"

namespace sluice::node {
namespace {

constexpr AttemptId kAttempt{JobKey{7}, 0};
constexpr UserId kOwner = 4321;
constexpr std::int64_t kPatienceMs = 30'000;

// The frames of one connection, taken one at a time.
class Conversation {
 public:
  Conversation(net::Loop& loop, net::ConnectionPtr connection) : loop_(loop), connection_(std::move(connection)) {
    connection_->receive([this](std::string_view frame) { add(std::string(frame)); },
                         [this](net::CloseCause) { add(std::nullopt); });
  }

  template <class Message>
  void say(const Message& message) {
    connection_->send(wire::encode(message));
  }
  // Nothing once the connection has closed.
  template <class Message>
  std::optional<Message> hear() {
    const auto timeout = loop_.after(kPatienceMs, [this] { add("no answer"); });
    while (frames_.empty()) loop_.run();
    const auto frame = frames_.front();
    frames_.pop_front();
    return frame ? std::optional(wire::decode<Message>(*frame).value()) : std::nullopt;
  }

 private:
  void add(std::optional<std::string> frame) {
    frames_.push_back(std::move(frame));
    loop_.stop();
  }

  net::Loop& loop_;
  net::ConnectionPtr connection_;
  std::deque<std::optional<std::string>> frames_;
};

class DaemonTest : public testing::Test {
 protected:
  void SetUp() override {
    listener = net::serve_links(loop, credentials({net::Role::Controller, "controller"}), "127.0.0.1", 0,
                                [this](net::LinkPtr link) {
                                  arrived = std::move(link);
                                  loop.stop();
                                })
                   .value();
    credentials({net::Role::Node, "n1"});
    start_daemon();
    welcome(5);
  }
  void TearDown() override { kill_daemon(); }

  net::CredentialsPtr credentials(const net::PeerIdentity& holder) {
    EXPECT_TRUE(authority.issue(holder, folder.file(holder.name)));
    return net::load_credentials(folder.file(holder.name)).value();
  }

  void start_daemon() {
    daemon = ::fork();
    if (daemon == 0) {
      ::closefrom(3);
      // These jobs have no script, so the supervisor is never asked for.
      ::_exit(run({"n1",
                   folder.file("spool"),
                   folder.file("n1"),
                   folder.file("socket"),
                   {"", "127.0.0.1"},
                   listener.port,
                   "127.0.0.1",
                   "/bin/true"})
                  ? 0
                  : 1);
    }
    const auto timeout = loop.after(kPatienceMs, [] { throw std::runtime_error("the daemon did not dial"); });
    while (!arrived) loop.run();
    controller = std::make_unique<Conversation>(loop, std::exchange(arrived, nullptr));
    registration = std::get<wire::Register>(controller->hear<wire::FromNode>().value());
  }
  void kill_daemon() const {
    ::kill(daemon, SIGKILL);
    ::waitpid(daemon, nullptr, 0);
  }
  void restart_daemon() {
    kill_daemon();
    start_daemon();
  }

  void order(const wire::ToNode& message) { controller->say(message); }
  void welcome(std::uint64_t epoch) { order(wire::Welcome{.epoch = epoch}); }
  static JobPtr job_on(const std::string& nodes) {
    JobRecord job{.key = kAttempt.job,
                  .id = 7,
                  .spec = std::make_shared<JobSpec>(JobSpec{.kind = JobKind::Detached}),
                  .owner = {.uid = kOwner},
                  .allocation = {.node_list = nodes}};
    for (const auto& name : split_copy(nodes)) job.allocation.shares.push_back({name, 1});
    return std::make_shared<JobRecord>(job);
  }
  void launch() { order(wire::Launch{.job = job_on("n1,n2"), .is_batch_node = true}); }
  AttemptId next_end() { return std::get<AttemptEnded>(controller->hear<wire::FromNode>().value()).attempt; }
  // Returns once the daemon has handled all that came before, and has had a turn to write its journal.
  void settle() {
    for (int round = 0; round < 2; ++round) {
      order(Terminate{{JobKey{99}, 0}});
      EXPECT_EQ(next_end().job, JobKey{99});
    }
  }

  std::unique_ptr<Conversation> ask_as(const std::string& node, UserId caller, const PeerRequest& request) {
    const auto& link = peers.emplace_back(net::dial(loop, credentials({net::Role::Node, node}), "127.0.0.1",
                                                    registration.peer_port, {net::Role::Node, "n1"}));
    auto conversation = std::make_unique<Conversation>(loop, link->open_channel({caller, caller}));
    conversation->say(request);
    return conversation;
  }
  std::optional<ErrorCode> refusal_to_open(const std::string& node, UserId caller) {
    const auto reply = ask_as(node, caller, wire::OpenJob{{7}, kAttempt})->hear<wire::Reply>().value();
    return std::holds_alternative<Error>(reply) ? std::optional(std::get<Error>(reply).code) : std::nullopt;
  }

  ScratchFolder folder;
  net::Authority authority = net::Authority::open(folder.file("authority")).value();
  net::Loop loop;
  net::LinkListener listener;
  net::LinkPtr arrived;
  std::vector<net::LinkPtr> peers;
  std::unique_ptr<Conversation> controller;
  wire::Register registration;
  pid_t daemon = 0;
};

TEST_F(DaemonTest, AnEndIsRepeatedUntilItIsForgotten) {
  const wire::Register first = registration;
  launch();
  order(Terminate{kAttempt});
  EXPECT_EQ(next_end(), kAttempt);
  launch();
  settle();

  restart_daemon();
  EXPECT_EQ(registration.incarnation, first.incarnation);
  EXPECT_EQ(registration.peer_port, first.peer_port);
  EXPECT_EQ(registration.attempts, std::vector{kAttempt});
  welcome(6);
  EXPECT_EQ(next_end(), kAttempt);
  order(ForgetAttempt{kAttempt});
  settle();

  restart_daemon();
  EXPECT_TRUE(registration.attempts.empty());
}

TEST_F(DaemonTest, AnOlderControllerIsNotObeyed) {
  settle();
  restart_daemon();
  order(Terminate{kAttempt});
  welcome(4);
  EXPECT_FALSE(controller->hear<wire::FromNode>());
}

TEST_F(DaemonTest, OnlyTheJobsNodesMayOpenItAndOnlyForItsOwner) {
  launch();
  EXPECT_EQ(refusal_to_open("n2", kOwner), std::nullopt);
  EXPECT_EQ(refusal_to_open("n2", kOwner + 1), ErrorCode::AccessDenied);
  EXPECT_EQ(refusal_to_open("n3", kOwner), ErrorCode::AccessDenied);
  EXPECT_EQ(refusal_to_open("n3", 0), ErrorCode::AccessDenied);
}

TEST_F(DaemonTest, AConnectionGetsOneListOfUsage) {
  launch();
  const auto command = ask_as("n2", kOwner, wire::OpenJob{{7}, kAttempt});
  ASSERT_TRUE(command->hear<wire::Reply>());
  for (int times = 0; times < 3; ++times) command->say(wire::ToJob(wire::ListUsage{}));
  EXPECT_TRUE(std::holds_alternative<wire::StepUsages>(command->hear<wire::FromJob>().value()));
  EXPECT_FALSE(command->hear<wire::FromJob>());
}

TEST_F(DaemonTest, AnotherNodeLaunchesNoStep) {
  launch();
  const auto answer =
      ask_as("n3", 0, OpenPlaces{.attempt = kAttempt, .run = 1, .targets = {{0, {"n1"}}}})->hear<FromBranch>();
  EXPECT_EQ(std::get<wire::PlaceOutcome>(answer.value().news).failure, "node n3 is not one of the job's");
}

TEST_F(DaemonTest, ANodeThatHasLeftTheJobMayNotOpenIt) {
  launch();
  order(ReviseAttempt{job_on("n1")});
  settle();
  EXPECT_EQ(refusal_to_open("n2", kOwner), ErrorCode::AccessDenied);
}

TEST_F(DaemonTest, ANodeThatHasLeftTheJobLaunchesNoStepOnALaterNode) {
  order(wire::Launch{.job = job_on("n2,n1,n3")});
  order(ReviseAttempt{job_on("n2,n1")});
  settle();
  restart_daemon();
  welcome(6);
  const auto answer =
      ask_as("n3", 0, OpenPlaces{.attempt = kAttempt, .run = 1, .targets = {{0, {"n1"}}}})->hear<FromBranch>();
  EXPECT_EQ(std::get<wire::PlaceOutcome>(answer.value().news).failure, "node n3 is not one of the job's");
}

TEST_F(DaemonTest, AnAttemptThatHasEndedLaunchesNoStep) {
  launch();
  order(Terminate{kAttempt, EndCause::Requeued});
  EXPECT_EQ(next_end(), kAttempt);
  const auto answer =
      ask_as("n2", 0, OpenPlaces{.attempt = kAttempt, .run = 1, .targets = {{0, {"n1"}}}})->hear<FromBranch>();
  EXPECT_EQ(std::get<wire::PlaceOutcome>(answer.value().news).ended_by, EndCause::Requeued);
}

TEST_F(DaemonTest, ARequestWaitsForItsLaunch) {
  const auto early = ask_as("n2", kOwner, wire::OpenJob{{7}, kAttempt});
  // A later channel of the same link is answered only after that request has been read.
  Conversation later(loop, peers.back()->open_channel({}));
  later.say(PeerRequest(OpenPlaces{}));
  EXPECT_FALSE(later.hear<FromBranch>());
  launch();
  EXPECT_TRUE(std::holds_alternative<wire::Done>(early->hear<wire::Reply>().value()));
}

}  // namespace
}  // namespace sluice::node
