#include <gtest/gtest.h>

#include "core/cancel.h"
#include "core/configure.h"
#include "core/control.h"
#include "core/listing.h"
#include "core/node_update.h"
#include "core/test_cluster.h"
#include "core/update.h"

namespace sluice::core {
namespace {

JobSpec held(JobSpec spec = batch_job()) {
  spec.hold = true;
  return spec;
}

JobSpec limited(Seconds limit) {
  auto spec = batch_job();
  spec.time_limit = limit;
  return spec;
}

std::optional<ErrorCode> update(TestCluster& cluster, const Actor& actor, std::string_view refs,
                                std::vector<Setting> changes) {
  return cluster.run(update_jobs(cluster.state(), actor, {jobs_named(refs), std::move(changes)}, {}));
}

TEST(Arrays, TenMillionTasksAreOneRecord) {
  TestCluster cluster;
  ASSERT_TRUE(cluster.submit(batch_job("", "0-9999999%2")));
  EXPECT_EQ(cluster.queue(), "1_[2-9999999%2] PD JobArrayTaskLimit, 1_0 R, 1_1 R");
  cluster.run(cancel(cluster.state(), kAlice, {jobs_named("1_[5-9999998]")}));
  EXPECT_EQ(cluster.queue(), "1_[2-4,9999999%2] PD JobArrayTaskLimit, 1_0 R, 1_1 R, 1_[5-9999998%2] CA");
}

TEST(Arrays, OnlyItsOwnerChangesTheThrottle) {
  TestCluster cluster;
  ASSERT_TRUE(cluster.submit(batch_job("", "1-9%1")));
  EXPECT_EQ(update(cluster, kBob, "1", {{"ArrayTaskThrottle", "3"}}), ErrorCode::InvalidUser);
  EXPECT_EQ(cluster.queue(), "1_[2-9%1] PD JobArrayTaskLimit, 1_1 R");
  EXPECT_EQ(update(cluster, kAlice, "1", {{"ArrayTaskThrottle", "2"}}), std::nullopt);
  EXPECT_EQ(cluster.queue(), "1_[3-9%2] PD JobArrayTaskLimit, 1_1 R, 1_2 R");
}

TEST(Dependencies, ResolveFromHistory) {
  TestCluster cluster;
  ASSERT_TRUE(cluster.submit(batch_job("", "1-2")));
  cluster.exit("1_1", 1);
  cluster.exit("1_2");
  cluster.pass(301);
  ASSERT_EQ(cluster.queue(), "");
  for (const auto* dependency : {"afterok:1", "afterok:1_2"}) ASSERT_TRUE(cluster.submit(batch_job(dependency)));
  ASSERT_TRUE(cluster.submit(batch_job("aftercorr:1", "1-2")));
  EXPECT_EQ(cluster.queue(), "3 PD DependencyNeverSatisfied, 4 R, 5_2 R, 5_1 PD DependencyNeverSatisfied");
}

TEST(Dependencies, RememberAFailedTaskThatWasForgotten) {
  TestCluster cluster;
  ASSERT_TRUE(cluster.submit(batch_job("", "1-2")));
  const auto child = cluster.submit(batch_job("afterok:1")).value();
  cluster.exit("1_1", 1);
  cluster.pass(301);
  cluster.crash();
  cluster.connect("n1");
  cluster.connect("n2");
  cluster.exit("1_2");
  EXPECT_EQ(cluster.queue(std::to_string(child)), format("{} PD DependencyNeverSatisfied", child));
}

TEST(Dependencies, AfterWaitsOutItsDelay) {
  TestCluster cluster;
  ASSERT_TRUE(cluster.submit(batch_job()));
  ASSERT_TRUE(cluster.submit(batch_job("after:1+2")));
  cluster.pass(119);
  EXPECT_EQ(cluster.queue("2"), "2 PD Dependency");
  cluster.pass(1);
  EXPECT_EQ(cluster.queue("2"), "2 R");
}

TEST(Dependencies, ALongChainIsCancelledWithoutRecursion) {
  auto config = small_config(1, 1);
  config.kill_invalid_dependencies = true;
  TestCluster cluster(config);
  JobId last = cluster.submit(held()).value();
  for (int link = 0; link < 5000; ++link) last = cluster.submit(batch_job(format("afterok:{}", last))).value();
  cluster.run(cancel(cluster.state(), kAlice, {jobs_named("1")}));
  EXPECT_EQ(cluster.queue("5001"), "5001 CA");
}

TEST(TimeLimits, OverTimeLimitAndSuspensionPutOffTheEnd) {
  auto config = small_config(1, 1);
  config.over_time_limit = 60;
  TestCluster cluster(config);
  ASSERT_TRUE(cluster.submit(limited(120)));
  cluster.settle();
  cluster.run(control_jobs(cluster.state(), kRoot, {JobVerb::Suspend, jobs_named("1")}));
  cluster.pass(1000);
  cluster.run(control_jobs(cluster.state(), kRoot, {JobVerb::Resume, jobs_named("1")}));
  cluster.pass(179);
  EXPECT_EQ(cluster.queue(), "1 R");
  cluster.pass(1);
  EXPECT_EQ(cluster.queue(), "1 TO");
}

TEST(TimeLimits, AJobThatCanNoLongerMeetItsDeadlineEnds) {
  TestCluster cluster;
  auto spec = held(limited(60));
  spec.deadline = cluster.state().now + 100;
  ASSERT_TRUE(cluster.submit(spec));
  cluster.pass(40);
  EXPECT_EQ(cluster.queue(), "1 PD JobHeldUser");
  cluster.pass(1);
  EXPECT_EQ(cluster.queue(), "1 DL");
}

TEST(Updates, TakeAllOrNothing) {
  TestCluster cluster;
  ASSERT_TRUE(cluster.submit(held(limited(600))));
  EXPECT_EQ(update(cluster, kAlice, "1", {{"TimeLimit", "60"}, {"Partition", "nope"}}), ErrorCode::InvalidPartition);
  EXPECT_EQ((*cluster.state().jobs.find(JobId{1}))->time_limit, 600);
}

TEST(Updates, OnlyAnAdministratorGrantsMoreThanMaxTime) {
  auto config = small_config(1, 1);
  config.partitions[0].max_time = 60;
  TestCluster cluster(config);
  auto spec = limited(120);
  spec.time_granted = true;
  ASSERT_TRUE(cluster.submit(spec));
  EXPECT_EQ(cluster.queue(), "1 PD PartitionTimeLimit");
  EXPECT_EQ(update(cluster, kRoot, "1", {{"TimeLimit", "180"}}), std::nullopt);
  EXPECT_EQ(cluster.queue(), "1 R");
}

TEST(Ids, WrapAndSkipThoseInUse) {
  auto config = small_config(1, 1);
  config.max_job_id = 7;
  config.min_job_age = 1;
  TestCluster cluster(config);
  ASSERT_TRUE(cluster.submit(held()));
  std::vector<JobId> ids;
  for (int round = 0; round < 7; ++round) {
    ids.push_back(cluster.submit(batch_job()).value());
    cluster.exit("");
    cluster.pass(2);
  }
  EXPECT_EQ(ids, (std::vector<JobId>{2, 3, 4, 5, 6, 7, 2}));
}

TEST(Nodes, ARebootFailsAnUncertainLaunch) {
  TestCluster cluster(small_config(1, 1));
  auto spec = batch_job();
  spec.requeue = false;
  ASSERT_TRUE(cluster.submit(spec));
  cluster.commit();
  cluster.reboot("n1");
  cluster.connect("n1");
  EXPECT_EQ(cluster.queue(), "1 NF");
  EXPECT_TRUE(cluster.starts().empty());
}

TEST(Nodes, RootOnANodeLiftsOnlyItsOwnDrain) {
  TestCluster cluster;
  const Actor node_root{.identity = kRoot.identity, .confined_to_node = "n1"};
  const std::vector<Setting> drain{{"State", "DRAIN"}, {"Reason", "check"}};
  const std::vector<Setting> resume{{"State", "RESUME"}};
  EXPECT_FALSE(update_nodes(cluster.state(), node_root, {"n2", drain}));
  EXPECT_TRUE(update_nodes(cluster.state(), node_root, {"n1", drain}));
  EXPECT_TRUE(update_nodes(cluster.state(), node_root, {"n1", resume}));
  EXPECT_TRUE(update_nodes(cluster.state(), kRoot, {"n1", drain}));
  EXPECT_FALSE(update_nodes(cluster.state(), node_root, {"n1", resume}));
}

TEST(Reconfigure, NamesTheJobsThatItWouldStrand) {
  TestCluster cluster;
  auto spec = batch_job();
  spec.resources.required_nodes = "n2";
  ASSERT_TRUE(cluster.submit(spec));
  cluster.settle();
  const auto refused = reconfigure(cluster.state(), small_config(1, 2), "");
  ASSERT_FALSE(refused);
  EXPECT_TRUE(refused.error().detail.ends_with("node n2 has jobs 1"));
  EXPECT_EQ(cluster.state().config->nodes.size(), 2);
}

TEST(Listings, HaveEachArrayIndexOnceThoughTasksStartMeanwhile) {
  TestCluster cluster;
  ASSERT_TRUE(cluster.submit(batch_job("", "1-9")));
  Listing listing(cluster.state(), kAlice, {}, false, false);
  cluster.settle();
  std::vector<JobView> jobs;
  std::vector<StepRecord> steps;
  EXPECT_FALSE(listing.next_page(cluster.state(), jobs, steps));
  ASSERT_EQ(jobs.size(), 1);
  EXPECT_EQ(display_id(*jobs[0].job), "1_[1-9]");
}

}  // namespace
}  // namespace sluice::core
