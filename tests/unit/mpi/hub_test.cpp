#include "mpi/hub.h"

#include <gtest/gtest.h>

#include <array>
#include <deque>

#include "mpi/messages.h"

namespace sluice::mpi {
namespace {

// Three nodes, with ranks 0 and 1 on the first.
class HubTest : public testing::Test {
 protected:
  void say(NodeId node, const Message& message) {
    send_in_pieces(message, [&](const std::string& piece) { hub->receive(node, piece); });
  }

  template <class T>
  T take(NodeId node) {
    auto message = std::get<T>(heard.at(node).at(0));
    heard[node].pop_front();
    return message;
  }

  void deliver(std::span<const NodeId> nodes, std::string_view piece) {
    EXPECT_LE(piece.size(), kMaxMessageBytes);
    for (const NodeId node : nodes) {
      if (auto message = assemblers.at(node).add(piece).value()) heard[node].push_back(std::move(*message));
    }
  }

  std::array<Assembler, 3> assemblers;
  std::array<std::deque<Message>, 3> heard;
  std::vector<std::string> aborts;
  std::unique_ptr<Hub> hub = Hub::create({
      .layout = {.node_names = {"a", "b", "c"}, .node_of_rank = {0, 0, 1, 2}},
      .send = [this](auto nodes, auto piece) { deliver(nodes, piece); },
      .abort = [this](int status,
                      const std::string& reason) { aborts.push_back(std::to_string(status) + " " + reason); },
  });
};

TEST_F(HubTest, CompletesFencesInOrderWithEveryNodesData) {
  const std::string large(3 * kMaxMessageBytes, 'x');
  say(1, Fence{.data = "b1"});
  say(1, Fence{.data = "b2"});
  say(0, Fence{.data = large});
  EXPECT_TRUE(heard[1].empty());
  say(2, Fence{.data = "c1"});
  say(2, Fence{.data = "c2"});
  say(0, Fence{});
  for (const NodeId node : {0, 1, 2}) {
    EXPECT_TRUE(take<Fence>(node).data == "b1" + large + "c1");
    EXPECT_EQ(take<Fence>(node).data, "b2c2");
  }
}

TEST_F(HubTest, KeepsProtocolsAndGroupsApart) {
  hub->task_ended(1);
  say(0, Fence{Protocol::Pmix, {0, 2}, "a"});
  say(1, Fence{Protocol::Pmi, {0, 2}, "other"});
  say(1, Fence{Protocol::Pmix, {2, 3}, "other"});
  say(1, Fence{Protocol::Pmix, {0, 2}, "b"});
  EXPECT_EQ(take<Fence>(0).data, "ab");
  EXPECT_EQ(take<Fence>(1).data, "ab");
  EXPECT_TRUE(heard[2].empty());
  EXPECT_TRUE(aborts.empty());
}

TEST_F(HubTest, AbortsOnceWhenAFenceCanNeverComplete) {
  say(0, Fence{});
  hub->task_ended(0);
  EXPECT_TRUE(aborts.empty());
  hub->task_ended(3);
  hub->task_ended(2);
  EXPECT_EQ(aborts, std::vector<std::string>{"0 task 3 has ended, but other tasks wait for it in an MPI fence"});
}

TEST_F(HubTest, LetsTheLastTaskLeaveWithoutFinalizing) {
  for (const Rank rank : {0, 1, 2}) hub->task_ended(rank);
  say(2, Abort{.reason = "gone", .deserter = 3});
  EXPECT_TRUE(aborts.empty());
}

TEST_F(HubTest, HoldsAQuestionUntilItsNodeIsReady) {
  say(0, Question{.id = 9, .rank = 3});
  EXPECT_TRUE(heard[2].empty());
  say(2, PmixReady{});
  const auto question = take<Question>(2);
  say(2, Answer{question.asker, question.id, "data"});
  EXPECT_EQ(take<Answer>(0).data, "data");
}

TEST_F(HubTest, DeclinesQuestionsAboutATaskThatHasEnded) {
  say(1, Question{.id = 1, .rank = 3});
  hub->task_ended(3);
  say(1, Question{.id = 2, .rank = 3});
  say(1, Question{.id = 3, .rank = 4});
  for (const std::uint64_t id : {1, 2, 3}) {
    const auto answer = take<Answer>(1);
    EXPECT_EQ(answer.id, id);
    EXPECT_FALSE(answer.data);
  }
}

TEST_F(HubTest, RefusesAFenceOfRanksThatDoNotExist) {
  say(1, Fence{.ranks = {2, 4}});
  EXPECT_EQ(aborts.at(0), "0 MPI start-up failed on b: a fence names a task that the step does not have");
}

TEST_F(HubTest, RefusesGarbledBytes) {
  hub->receive(2, "nonsense");
  EXPECT_EQ(aborts.at(0), "0 MPI start-up failed on c: a message is garbled");
}

}  // namespace
}  // namespace sluice::mpi
