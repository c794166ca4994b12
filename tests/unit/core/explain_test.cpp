#include "core/explain.h"

#include <gtest/gtest.h>

#include "core/test_cluster.h"

namespace sluice::core {
namespace {

JobSpec shaped(std::uint32_t nodes, std::uint32_t cpus, Seconds limit, std::string array = {}) {
  auto spec = batch_job({}, std::move(array));
  spec.resources.min_nodes = spec.resources.max_nodes = nodes;
  spec.resources.cpus_per_task = cpus;
  spec.time_limit = limit;
  return spec;
}

Explanation why(TestCluster& cluster, const Result<JobId>& id) {
  cluster.settle();
  return explain(cluster.state(), kBob, {id.value()}).value();
}

TEST(Explain, ASuggestedLimitStartsTheJobAtOnce) {
  TestCluster cluster;
  ASSERT_TRUE(cluster.submit(shaped(1, 2, 3600)));
  ASSERT_TRUE(cluster.submit(shaped(2, 2, 600)));
  const auto explanation = why(cluster, cluster.submit(shaped(1, 1, 7200)));
  ASSERT_EQ(explanation.sooner.size(), 1);
  EXPECT_EQ(explanation.sooner[0].change, "--time=01:00:00");
  EXPECT_EQ(explanation.sooner[0].time, explanation.now);
  EXPECT_EQ(why(cluster, cluster.submit(shaped(1, 1, 3660))).job.job->state, JobState::Pending);
  EXPECT_EQ(why(cluster, cluster.submit(shaped(1, 1, 3600))).job.job->state, JobState::Running);
}

TEST(Explain, AHugeArrayAheadIsCountedWithoutAWalk) {
  TestCluster cluster;
  ASSERT_TRUE(cluster.submit(shaped(1, 2, 600, "1-1000000")));
  const auto outlook = why(cluster, cluster.submit(shaped(1, 1, 600))).partitions.at(0);
  EXPECT_EQ(outlook.ahead, 999'998);
  EXPECT_EQ(outlook.first_ahead, std::vector<std::string>{"1_[3-1000000] (alice)"});
}

TEST(Explain, AnotherUserSeesNoScript) {
  TestCluster cluster;
  auto spec = batch_job();
  spec.submit_line = "sbatch --wrap secret";
  EXPECT_EQ(why(cluster, cluster.submit(spec)).job.job->spec->submit_line, "sbatch ...");
}

}  // namespace
}  // namespace sluice::core
