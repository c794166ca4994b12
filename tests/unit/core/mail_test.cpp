#include <gtest/gtest.h>

#include "core/advance.h"
#include "core/nodes.h"
#include "core/programs.h"
#include "model/hooks.h"
#include "test_cluster.h"

namespace sluice::core {
namespace {

std::vector<std::string> subjects_after(TestCluster& cluster, Seconds seconds) {
  State& state = cluster.state();
  state.now += seconds;
  for (auto& node : state.nodes) node_heartbeat(state, node, {});
  while (advance(state)) {
  }
  std::vector<std::string> subjects;
  for (const auto& call : std::exchange(state.effects.programs, {})) subjects.push_back(call->program.command.at(2));
  return subjects;
}

TEST(Mail, EachShareOfTheTimeLimitIsToldOnceAndOnTime) {
  auto config = small_config(1, 1);
  config.hooks = std::make_shared<HookSettings>(HookSettings{.mail_program = "/bin/mail"});
  TestCluster cluster(config);
  auto spec = batch_job();
  spec.name = "long";
  spec.time_limit = 600;
  spec.mail_types = "TIME_LIMIT_50,TIME_LIMIT_90";
  ASSERT_TRUE(cluster.submit(spec));
  cluster.settle();
  using Subjects = std::vector<std::string>;
  EXPECT_EQ(subjects_after(cluster, 299), Subjects{});
  EXPECT_EQ(subjects_after(cluster, 1),
            Subjects{"Slurm Job_id=1 Name=long Reached 50% of time limit, Run time 00:05:00"});
  EXPECT_EQ(subjects_after(cluster, 239), Subjects{});
  EXPECT_EQ(subjects_after(cluster, 1),
            Subjects{"Slurm Job_id=1 Name=long Reached 90% of time limit, Run time 00:09:00"});
  EXPECT_EQ(subjects_after(cluster, 30), Subjects{});
}

}  // namespace
}  // namespace sluice::core
