#include "net/loop_test.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <thread>

#include "net/user_directory.h"

namespace sluice::net {
namespace {

TEST_F(LoopTest, TimersFireInOrderUnlessDropped) {
  std::string order;
  const auto late = loop.after(20, [&] { order += "late"; });
  auto dropped = loop.after(10, [&] { order += "dropped "; });
  const auto early = loop.after(-5, [&] {
    order += "early ";
    dropped.reset();
  });
  const auto never = loop.after(kForever, [&] { order += "never "; });
  ASSERT_TRUE(run_until([&] { return order.ends_with("late"); }));
  EXPECT_EQ(order, "early late");
}

TEST_F(LoopTest, ReadableRepeatsUntilTheWatchDropsItself) {
  std::array<int, 2> ends{};
  ASSERT_EQ(::pipe2(ends.data(), O_CLOEXEC), 0);
  const UniqueFd reader(ends[0]);
  const UniqueFd writer(ends[1]);
  ASSERT_TRUE(write_all(writer.get(), "x"));
  int calls = 0;
  Handle watch = loop.when_readable(reader.get(), [&] {
    if (++calls == 3) watch.reset();
  });
  ASSERT_TRUE(run_until([&] { return calls >= 3; }));
  run_for(5);
  EXPECT_EQ(calls, 3);
}

TEST_F(LoopTest, SignalsAndOtherThreadsReachTheLoop) {
  int events = 0;
  const auto watch = loop.on_signal(SIGUSR1, [&] { ++events; });
  std::thread([&] { loop.post([&] { ++events; }); }).join();
  for (const int expected : {2, 3}) {
    ::raise(SIGUSR1);
    ASSERT_TRUE(run_until([&] { return events == expected; }));
  }
}

TEST_F(LoopTest, DirectoryAnswersInOrderAndThenFromMemory) {
  UserDirectory directory(loop);
  Frames heard;
  const auto ask = [&](const std::string& label) {
    directory.look_up(0, 0, [&heard, label](const auto& user) { heard.push_back(label + user->user); });
  };
  ask("1 ");
  ask("2 ");
  EXPECT_TRUE(heard.empty());
  ASSERT_TRUE(run_until([&] { return heard.size() == 2; }));
  ask("3 ");
  directory.forget_all();
  ask("4 ");
  EXPECT_EQ(heard, (Frames{"1 root", "2 root", "3 root"}));
  EXPECT_TRUE(run_until([&] { return heard.size() == 4; }));
}

TEST_F(LoopTest, DirectoryGivesNumbersForStrangers) {
  UserDirectory directory(loop);
  std::shared_ptr<const UserInfo> user;
  directory.look_up(3'999'999'001, 3'999'999'002, [&](const auto& found) { user = found; });
  ASSERT_TRUE(run_until([&] { return user != nullptr; }));
  EXPECT_FALSE(user->known);
  EXPECT_EQ(user->user, "3999999001");
  EXPECT_EQ(user->group_names, Frames{"3999999002"});
}

TEST_F(LoopTest, DestroyedDirectoryCallsNobody) {
  bool called = false;
  UserDirectory(loop).look_up(0, 0, [&](const auto& /*user*/) { called = true; });
  run_for(50);
  EXPECT_FALSE(called);
}

}  // namespace
}  // namespace sluice::net
