// Where two features of the core meet.
#include <gtest/gtest.h>

#include "core/cancel.h"
#include "core/control.h"
#include "core/listing.h"
#include "core/selection.h"
#include "core/test_cluster.h"
#include "core/update.h"

namespace sluice::core {
namespace {

JobSpec held_job(std::string dependency = {}, std::string array = {}) {
  auto spec = batch_job(std::move(dependency), std::move(array));
  spec.hold = true;
  return spec;
}

std::optional<ErrorCode> control(TestCluster& cluster, JobVerb verb, std::string_view refs) {
  return cluster.run(control_jobs(cluster.state(), kRoot, {verb, jobs_named(refs)}));
}

std::optional<ErrorCode> depend(TestCluster& cluster, std::string_view refs, std::string expression) {
  return cluster.run(
      update_jobs(cluster.state(), kAlice, {jobs_named(refs), {{"Dependency", std::move(expression)}}}, {}));
}

TEST(Dependencies, ADelayOutlastsTheJobThatItNames) {
  TestCluster cluster;
  ASSERT_TRUE(cluster.submit(batch_job()));
  ASSERT_TRUE(cluster.submit(batch_job("after:1+10")));
  cluster.exit("1");
  cluster.pass(301);
  ASSERT_TRUE(cluster.submit(batch_job("after:1+20")));
  EXPECT_EQ(cluster.queue(), "2 PD Dependency, 3 PD Dependency");
  cluster.pass(299);
  EXPECT_EQ(cluster.queue(), "2 R, 3 PD Dependency");
  cluster.pass(600);
  EXPECT_EQ(cluster.queue(), "2 R, 3 R");
}

TEST(Dependencies, OfALaterComponentAreSettledWhileTheFirstIsHeld) {
  TestCluster cluster;
  ASSERT_TRUE(cluster.submit(batch_job()));
  Submission het{.components = {held_job(), batch_job("afterok:1")}};
  het.script = {"script", std::make_shared<const std::string>("#!/bin/sh")};
  ASSERT_TRUE(submit(cluster.state(), kAlice, false, std::move(het), {}));
  cluster.exit("1");
  cluster.pass(301);
  control(cluster, JobVerb::Release, "2");
  EXPECT_EQ(cluster.queue(), "2+0 R, 2+1 R");
}

TEST(Dependencies, ATaskMayWaitForAnotherOfItsArray) {
  TestCluster cluster;
  ASSERT_TRUE(cluster.submit(held_job("", "1-3")));
  EXPECT_EQ(depend(cluster, "1_2", "afterok:1_1"), std::nullopt);
  EXPECT_EQ(depend(cluster, "1_3", "afterok:1_2"), std::nullopt);
  EXPECT_EQ(depend(cluster, "1_1", "afterok:1_3"), ErrorCode::CircularDependency);
  control(cluster, JobVerb::Release, "1");
  cluster.exit("1_1");
  EXPECT_EQ(cluster.queue("1_2"), "1_2 R");
  EXPECT_EQ(cluster.queue("1_3"), "1_3 PD Dependency");
}

TEST(Dependencies, ASingletonGoesAheadWhenALaterNamesakeIsRequeued) {
  TestCluster cluster;
  ASSERT_TRUE(cluster.submit(held_job()));
  ASSERT_TRUE(cluster.submit(batch_job()));
  cluster.settle();
  ASSERT_EQ(depend(cluster, "1", "singleton"), std::nullopt);
  control(cluster, JobVerb::Release, "1");
  EXPECT_EQ(cluster.queue(), "1 PD Dependency, 2 R");
  control(cluster, JobVerb::RequeueHold, "2");
  EXPECT_EQ(cluster.queue("1"), "1 R");
}

TEST(Cancelling, ReachesTasksThatItSplitsFromACorrespondingArray) {
  for (const auto& filter : {JobFilter{.mine = true}, jobs_named("1,2")}) {
    TestCluster cluster;
    ASSERT_TRUE(cluster.submit(held_job("", "1-6")));
    ASSERT_TRUE(cluster.submit(batch_job("aftercorr:1", "1-9")));
    cluster.run(cancel(cluster.state(), kAlice, {filter}));
    cluster.settle();
    for (const auto& job : cluster.records()) EXPECT_EQ(job->state, JobState::Cancelled) << display_id(*job);
  }
}

TEST(Arrays, ARangeIsUnfinishedWhileAnyOfItsTasksIs) {
  TestCluster cluster;
  ASSERT_TRUE(cluster.submit(batch_job("", "1-9")));
  cluster.exit("1_[1,3]");
  const auto unfinished = [&](std::string_view ref) { return has_unfinished(cluster.state(), *parse_job_ref(ref)); };
  EXPECT_FALSE(unfinished("1_[1-3:2]"));
  EXPECT_TRUE(unfinished("1_[1-3]"));
  EXPECT_TRUE(unfinished("1_[1,9]"));
}

TEST(Selections, AreBoundedBeforeAnyWork) {
  TestCluster cluster;
  ASSERT_TRUE(cluster.submit(held_job("", "0-9999999")));
  std::vector<JobRef> refs(1000, JobRef{.id = 1});
  ASSERT_TRUE(bound_selection(cluster.state(), refs));
  EXPECT_EQ(refs.size(), 2U);
  refs = {*parse_job_ref("1_[0-9999999:2]")};
  EXPECT_TRUE(bound_selection(cluster.state(), refs));
  for (int step = 3; step < 50; ++step) refs.push_back(*parse_job_ref(format("1_[0-9999999:{}]", step)));
  EXPECT_FALSE(bound_selection(cluster.state(), refs));
  JobFilter filter{.names = std::vector<std::string>(10'001, "a")};
  EXPECT_FALSE(bound_selection(cluster.state(), filter));
}

}  // namespace
}  // namespace sluice::core
