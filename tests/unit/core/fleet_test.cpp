#include <gtest/gtest.h>

#include <algorithm>
#include <csignal>
#include <random>

#include "base/hostlist.h"
#include "core/cancel.h"
#include "core/node_table.h"
#include "core/node_update.h"
#include "core/nodes.h"
#include "core/roster.h"
#include "core/test_cluster.h"

namespace sluice::core {
namespace {

TEST(Signals, OutlastACrashAfterTheirCommitAndAreThenForgotten) {
  TestCluster cluster(small_config(1, 1));
  ASSERT_TRUE(cluster.submit(batch_job()));
  cluster.settle();
  for (const int signal : {SIGUSR1, SIGUSR2}) {
    ASSERT_EQ(cluster.run(cancel(cluster.state(), kAlice, {jobs_named("1"), signal})), std::nullopt);
  }
  cluster.commit();
  for (int crashes = 0; crashes < 2; ++crashes) {
    cluster.crash();
    cluster.connect("n1");
    cluster.settle();
    EXPECT_EQ(cluster.signal_orders().size(), 2);
  }
  EXPECT_TRUE(std::ranges::is_sorted(cluster.signal_orders()));
}

TEST(Nodes, ReportOnlyOnTheirOwnJobs) {
  TestCluster cluster;
  ASSERT_TRUE(cluster.submit(batch_job()));
  cluster.settle();
  const auto job = cluster.records("1").at(0);
  ASSERT_EQ(job->allocation.node_list, "n1");
  auto& state = cluster.state();
  node_reports(state, *state.find_node("n2"), StepsChanged{1, {{.attempt = attempt_of(*job)}}});
  node_reports(state, *state.find_node("n2"), AttemptEnded{attempt_of(*job)});
  EXPECT_TRUE(state.batch.steps.empty());
  EXPECT_EQ(cluster.queue(), "1 R");
}

TEST(Nodes, AreAllToldOfOneThatHasLeftTheirJob) {
  TestCluster cluster(small_config(3, 1));
  auto spec = batch_job();
  spec.no_kill = true;
  spec.resources.min_nodes = spec.resources.max_nodes = 3;
  ASSERT_TRUE(cluster.submit(spec));
  cluster.settle();
  const auto revisions = [&] {
    std::vector<std::string> told;
    for (const auto& order : cluster.state().effects.orders) {
      if (const auto* revision = std::get_if<ReviseAttempt>(&order.what))
        told.push_back(order.node + ":" + revision->job->allocation.node_list);
    }
    return join(told, " ");
  };
  ASSERT_TRUE(update_nodes(cluster.state(), kRoot, {"n3", {{"State", "DOWN"}, {"Reason", "test"}}}));
  EXPECT_EQ(revisions(), "n1:n[1-2] n2:n[1-2]");
  cluster.commit();
  cluster.crash();
  cluster.connect("n2");
  EXPECT_EQ(revisions(), "n2:n[1-2]");
}

TEST(Joining, AHostWhoseAnswerWasLostAsksAgainWithItsToken) {
  TestCluster cluster;
  const std::string digest(32, 'd');
  const MakeJoinToken request{std::string(16, 's'), {.certificate_lifetime = 900}, "", 1, 60};
  ASSERT_TRUE(make_token(cluster.state(), kRoot, request, digest));
  ASSERT_TRUE(enrol(cluster.state(), {digest, "a", std::string(32, 'k'), 7}));
  cluster.commit();
  cluster.crash();
  EXPECT_EQ(enrol(cluster.state(), {digest, "a", std::string(32, 'k'), 9}).value().serial, 7);
  EXPECT_FALSE(enrol(cluster.state(), {digest, "a", std::string(32, 'x'), 9}));
  ASSERT_TRUE(change_roster(cluster.state(), kRoot, {RosterVerb::Revoke, "a"}));
  EXPECT_FALSE(enrol(cluster.state(), {digest, "a", std::string(32, 'k'), 9}));
}

TEST(DynamicNodes, OneBadNewcomerKeepsNoOtherOut) {
  TestCluster cluster;
  const Hardware found{.sockets = 2, .cores_per_socket = 4, .threads_per_core = 2, .memory = 500};
  const auto outcomes = admit_newcomers(
      cluster.state(),
      {{"a", "", found}, {"b", "Topology=none:x", found}, {"c", "CPUs", found}, {"d", "CPUs=3", found}});
  std::string admitted;
  for (const auto& outcome : outcomes) admitted += outcome ? 'y' : 'n';
  EXPECT_EQ(admitted, "ynny");
  const auto& nodes = cluster.state().config->nodes;
  ASSERT_EQ(nodes.size(), 4);
  EXPECT_EQ(nodes[0].cpus, 16);
  EXPECT_EQ(nodes[0].memory, 500);
  EXPECT_EQ(nodes[1].cpus, 3);
}

// Row N1. Every change moves the indices of n1 and n2, whose jobs and partition must stay as they are.
TEST(DynamicNodes, ComeAndGoAroundRunningJobs) {
  auto config = small_config(2, 1);
  config.max_node_count = 100;
  config.partitions.push_back({.name = "all", .nodes = {0, 1}, .node_sets = "ALL"});
  TestCluster cluster(config);
  for (int jobs = 0; jobs < 3; ++jobs) ASSERT_TRUE(cluster.submit(batch_job()));
  const auto queue = cluster.queue();
  std::mt19937 dice(1);
  std::set<std::string> expected{"n1", "n2"};
  for (int round = 0; round < 60; ++round) {
    const auto name = format("{}{}", dice() % 2 == 0 ? "a" : "z", dice() % 5);
    if (expected.erase(name) != 0) {
      ASSERT_TRUE(delete_nodes(cluster.state(), kRoot, {name}));
    } else {
      ASSERT_TRUE(create_nodes(cluster.state(), kRoot, {name, {{"State", "FUTURE"}}}));
      expected.insert(name);
    }
    const auto& now = *cluster.state().config;
    EXPECT_EQ(fold_nodes(now, now.partitions[0].nodes), "n[1-2]");
    EXPECT_EQ(now.partitions[1].node_list, fold_hostlist(std::vector(expected.begin(), expected.end())));
    EXPECT_EQ(cluster.queue(), queue);
  }
}

}  // namespace
}  // namespace sluice::core
