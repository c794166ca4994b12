// What takes hours on a real cluster: caps, waits, schedules and deadlines, with crashes between.
#include "core/healing.h"

#include <gtest/gtest.h>

#include "core/node_update.h"
#include "core/test_cluster.h"

namespace sluice::core {
namespace {

ClusterConfig config_with(std::uint32_t nodes, std::vector<Check> checks, std::vector<CureRule> rules) {
  auto config = small_config(nodes, 2);
  auto& settings = edit_health(config);
  settings.checks = std::move(checks);
  settings.rules = std::move(rules);
  settings.reboot_program = "/stand-in";
  return config;
}

Node& node_of(TestCluster& cluster, const std::string& name) { return *cluster.state().find_node(name); }

void report(TestCluster& cluster, const std::string& name, CheckOutcome outcome) {
  Node& node = node_of(cluster, name);
  const auto round = care_of(node).awaited.empty() ? 0 : node.care->round;
  take_result(cluster.state(), node, {"probe", round, outcome, "words"});
  cluster.settle();
}

// One letter for each node: in service, held, or rebooting.
std::string picture(TestCluster& cluster) {
  cluster.settle();
  std::string letters;
  for (const auto& node : cluster.state().nodes) {
    letters += node.record.reboot == RebootStage::Issued ? 'R' : node.record.drain ? 'h' : '.';
  }
  return letters;
}

void restart_controller(TestCluster& cluster) {
  cluster.settle();
  cluster.crash();
  for (const auto& node : cluster.state().config->nodes) cluster.connect(node.name);
}

void come_back(TestCluster& cluster, const std::string& name) {
  cluster.reboot(name);
  cluster.connect(name);
  cluster.settle();
}

Check probe() { return {.command = {"probe"}, .when = {.periodic = true}, .cause = "gpu"}; }

TestCluster probed_cluster(std::uint32_t nodes, std::vector<Cure> cures) {
  TestCluster cluster(config_with(nodes, {probe()}, {{.cause = "gpu", .cures = std::move(cures)}}));
  for (const auto& node : cluster.state().config->nodes) report(cluster, node.name, CheckOutcome::Passed);
  return cluster;
}

TEST(Healing, ANewNodeTakesNoWorkBeforeItsChecksHaveAnswered) {
  TestCluster cluster(config_with(1, {probe()}, {}));
  ASSERT_TRUE(cluster.submit(batch_job()));
  EXPECT_TRUE(cluster.queue().starts_with("1 PD"));
  report(cluster, "n1", CheckOutcome::Passed);
  EXPECT_EQ(cluster.queue(), "1 R");
}

TEST(Healing, IsCappedAndItsTimersOutlastACrash) {
  auto cluster = probed_cluster(4, {Cure::Reboot});
  for (const char* name : {"n1", "n2"}) report(cluster, name, CheckOutcome::Failed);
  cluster.pass(119);
  restart_controller(cluster);
  EXPECT_EQ(picture(cluster), "hh..");
  cluster.pass(1);
  EXPECT_EQ(picture(cluster), "Rh..");
  restart_controller(cluster);
  cluster.pass(kCarePause);
  EXPECT_EQ(picture(cluster), "Rh..");
  come_back(cluster, "n1");
  report(cluster, "n1", CheckOutcome::Passed);
  cluster.pass(kCarePause);
  EXPECT_EQ(picture(cluster), ".R..");
}

TEST(Healing, WaitsForJobsAndGivesUpWhenNoCureIsLeft) {
  auto cluster = probed_cluster(1, {Cure::Reboot, Cure::Replace});
  ASSERT_TRUE(cluster.submit(batch_job()));
  cluster.settle();
  report(cluster, "n1", CheckOutcome::Failed);
  cluster.pass(200);
  EXPECT_EQ(picture(cluster), "h");
  cluster.exit("1");
  EXPECT_EQ(picture(cluster), "R");
  come_back(cluster, "n1");
  report(cluster, "n1", CheckOutcome::Failed);
  EXPECT_EQ(node_of(cluster, "n1").care->treatment.value_or(Treatment{}).stage, CureStage::GivenUp);
  EXPECT_TRUE(cluster.state().healing->treated.empty());
}

TEST(Healing, CuresNothingForACheckThatFailsEverywhere) {
  auto cluster = probed_cluster(4, {Cure::Reboot});
  for (const char* name : {"n1", "n2", "n3", "n4"}) report(cluster, name, CheckOutcome::Failed);
  restart_controller(cluster);
  cluster.pass(200);
  EXPECT_EQ(picture(cluster), "hh..");
  for (const char* name : {"n2", "n3", "n4"}) report(cluster, name, CheckOutcome::Passed);
  cluster.pass(kCarePause);
  EXPECT_EQ(picture(cluster), "R...");
}

TEST(Healing, ReturnsANodeThatNoCheckHoldsAfterItsWait) {
  TestCluster cluster(config_with(1, {}, {{.cause = "prolog", .cures = {Cure::Return}, .wait = 60}}));
  for (const char* expected : {".", "h"}) {
    put_hold(cluster.state(), node_of(cluster, "n1"), {"prolog", "prolog", "Prolog error"});
    cluster.pass(59);
    EXPECT_EQ(picture(cluster), "h");
    cluster.pass(1);
    // The second time, the fault is back too soon.
    EXPECT_EQ(picture(cluster), expected);
  }
}

TEST(Healing, AFaultEndsWithItsMachineAndADrainByHandDoesNot) {
  TestCluster cluster;
  Node& node = node_of(cluster, "n1");
  node.record.hardware.machine = "old";
  put_hold(cluster.state(), node, {"unkillable", "unkillable", "Kill task failed"});
  ASSERT_TRUE(update_nodes(cluster.state(), kRoot, {"n1", {{"State", "DRAIN"}, {"Reason", "mine"}}}));
  come_back(cluster, "n1");
  EXPECT_FALSE(has_hold(node, "unkillable"));
  EXPECT_EQ(node.record.reason, "mine");
}

TEST(Healing, ASilentNodeGetsItsCureOnlyIfTheSiteNamesOne) {
  auto config = config_with(1, {}, {{.cause = "not-responding", .cures = {Cure::Replace}, .wait = 900}});
  edit_health(config).replace_program = "/stand-in";
  config.return_to_service = 0;
  TestCluster cluster(config);
  cluster.disconnect("n1");
  cluster.pass(300);
  cluster.pass(899);
  EXPECT_TRUE(cluster.state().healing->treated.empty());
  cluster.pass(1);
  EXPECT_EQ(cluster.state().healing->treated.size(), 1);
  come_back(cluster, "n1");
  ASSERT_TRUE(cluster.submit(batch_job()));
  EXPECT_EQ(cluster.queue(), "1 R");
}

TEST(ActiveChecks, FollowTheirScheduleAndTheirDeadline) {
  const Check nightly{.command = {.name = "burn", .program = "/stand-in", .timeout = 120},
                      .kind = CheckKind::Active,
                      .cause = "gpu",
                      .schedule = "*/10 * * * *",
                      .keep_failed = 2};
  TestCluster cluster(config_with(2, {nightly}, {}));
  ASSERT_TRUE(cluster.submit(batch_job()));
  const auto log = [&] { return cluster.state().healing->logs.at("burn"); };
  cluster.pass(next_scheduled_run(nightly, log()) - cluster.state().now);
  restart_controller(cluster);
  EXPECT_EQ(cluster.queue(), "1 R, 2 PD Resources, 3 R");
  cluster.pass(120);
  ASSERT_EQ(log().ended.size(), 2);
  EXPECT_EQ(find_finding(node_of(cluster, "n1"), "burn")->outcome, CheckOutcome::Skipped);
  EXPECT_EQ(node_of(cluster, "n2").record.reason, "burn: it ran past its deadline");
  cluster.exit("1");
  cluster.pass(480);
  cluster.exit("4,5");
  EXPECT_EQ(picture(cluster), "..");
  EXPECT_EQ(log().ended.size(), 4);
}

}  // namespace
}  // namespace sluice::core
