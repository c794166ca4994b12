#include "core/priority.h"

#include <gtest/gtest.h>

#include <random>

#include "core/cancel.h"
#include "core/control.h"
#include "core/listing.h"
#include "core/test_cluster.h"
#include "core/update.h"

namespace sluice::core {
namespace {

// One CPU, and a point for each second of waiting up to 100.
ClusterConfig ageing_config() {
  auto config = small_config(1, 1);
  config.priority = {.age_weight = 100, .max_age = 100};
  return config;
}

JobSpec with_nice(std::int32_t nice) {
  auto spec = batch_job();
  spec.nice = nice;
  return spec;
}

std::uint32_t shown(TestCluster& cluster, std::string_view id) {
  cluster.settle();
  return view_of(cluster.state(), cluster.records(id).front()).job->priority;
}

std::optional<ErrorCode> change(TestCluster& cluster, const Actor& actor, std::string_view id, Setting setting) {
  return cluster.run(update_jobs(cluster.state(), actor, {jobs_named(id), {std::move(setting)}}, {}));
}

TEST(Priority, GrowsWithAgeUpToTheLimitAndStopsAtTheStart) {
  TestCluster cluster(ageing_config());
  ASSERT_TRUE(cluster.submit(batch_job()) && cluster.submit(batch_job()) && cluster.submit(batch_job("afterany:2")));
  cluster.pass(40);
  EXPECT_EQ(shown(cluster, "2"), 40);
  EXPECT_EQ(shown(cluster, "3"), 1);
  cluster.exit("1");
  cluster.pass(20);
  EXPECT_EQ(shown(cluster, "2"), 40);
  ASSERT_TRUE(cluster.submit(batch_job()));
  cluster.pass(200);
  EXPECT_EQ(shown(cluster, "4"), 100);
  EXPECT_EQ(change(cluster, kAlice, "4", {"ResetAccrueTime", ""}), std::nullopt);
  cluster.pass(7);
  EXPECT_EQ(shown(cluster, "4"), 7);
}

TEST(Priority, AccrueAlwaysCountsTheWaitForADependency) {
  auto config = ageing_config();
  config.priority.accrue_always = true;
  TestCluster cluster(config);
  ASSERT_TRUE(cluster.submit(batch_job()) && cluster.submit(batch_job("afterany:1")));
  cluster.pass(40);
  EXPECT_EQ(shown(cluster, "2"), 40);
}

TEST(Priority, AnAgeingJobPassesOneWhosePriorityIsFixed) {
  TestCluster cluster(ageing_config());
  auto fixed = batch_job();
  fixed.priority = 50;
  ASSERT_TRUE(cluster.submit(batch_job()));
  cluster.settle();
  ASSERT_TRUE(cluster.submit(fixed, kRoot) && cluster.submit(batch_job()));
  cluster.pass(49);
  EXPECT_EQ(cluster.queue("2,3"), "2 PD Resources, 3 PD Priority");
  cluster.pass(2);
  EXPECT_EQ(cluster.queue("2,3"), "2 PD Priority, 3 PD Resources");
}

TEST(Priority, AskingForTheLowestGainsNothing) {
  TestCluster cluster(small_config(1, 1));
  ASSERT_TRUE(cluster.submit(batch_job()) && cluster.submit(batch_job()) && cluster.submit(batch_job(), kBob));
  EXPECT_EQ(change(cluster, kBob, "3", {"Priority", "1"}), std::nullopt);
  EXPECT_EQ(change(cluster, kBob, "3", {"SiteFactor", "9"}), ErrorCode::AccessDenied);
  EXPECT_EQ(cluster.queue("2,3"), "2 PD Resources, 3 PD Priority");
}

TEST(Priority, TopPassesAnOlderJob) {
  TestCluster cluster(ageing_config());
  ASSERT_TRUE(cluster.submit(batch_job()) && cluster.submit(batch_job()));
  cluster.pass(30);
  ASSERT_TRUE(cluster.submit(batch_job()));
  cluster.run(control_jobs(cluster.state(), kRoot, {JobVerb::Top, jobs_named("3")}));
  EXPECT_EQ(cluster.queue("2,3"), "2 PD Priority, 3 PD Resources");
}

TEST(Priority, JobsStartInTheOrderOfWhatIsShown) {
  for (std::uint32_t seed = 0; seed < 10 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    TestCluster cluster(ageing_config());
    ASSERT_TRUE(cluster.submit(batch_job()));
    for (int round = 0; round < 60; ++round) {
      for (auto count = 1 + random() % 2; count > 0; --count) {
        ASSERT_TRUE(cluster.submit(with_nice(-1 - static_cast<std::int32_t>(random() % 150)), kRoot));
      }
      cluster.pass(static_cast<Seconds>(random() % 30));
      std::uint32_t best = 0;
      std::string running;
      for (const auto& job : cluster.records()) {
        if (job->state == JobState::Pending) best = std::max(best, priority_of(cluster.state(), *job));
        if (job->state == JobState::Running) running = display_id(*job);
      }
      cluster.exit(running);
      for (const auto& job : cluster.records()) ASSERT_TRUE(job->state != JobState::Running || job->priority == best);
    }
  }
}

}  // namespace
}  // namespace sluice::core
