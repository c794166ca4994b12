#include <gtest/gtest.h>

#include <numeric>

#include "base/text.h"
#include "scheduler/site.h"

namespace sluice::scheduler {
namespace {

// Leaves of `width` nodes of two CPUs each.
ClusterConfig with_leaves(TopologyKind kind, std::uint32_t leaves, std::uint32_t width) {
  auto config = cluster({{leaves * width, 2}});
  auto& topology = config.topologies.front();
  topology.kind = kind;
  for (std::uint32_t leaf = 0; leaf < leaves; ++leaf) {
    const auto nodes = format("n[{}-{}]", leaf * width + 1, (leaf + 1) * width);
    topology.units.push_back({format("u{}", leaf), resolve_nodes(config, nodes).value()});
  }
  return config;
}

void join_switches(ClusterConfig& config, std::string name, std::vector<std::uint32_t> children) {
  auto& units = config.topologies.front().units;
  TopologyUnit parent{std::move(name), {}, std::move(children)};
  for (const auto child : parent.children) {
    parent.nodes.insert(parent.nodes.end(), units[child].nodes.begin(), units[child].nodes.end());
    parent.level = units[child].level + 1;
  }
  units.push_back(std::move(parent));
}

// Four leaves of four nodes under two spines, which are joined.
ClusterConfig tree() {
  auto config = with_leaves(TopologyKind::Tree, 4, 4);
  join_switches(config, "west", {0, 1});
  join_switches(config, "east", {2, 3});
  join_switches(config, "top", {4, 5});
  return config;
}

ClusterConfig blocks(std::uint32_t count = 4) {
  auto config = with_leaves(TopologyKind::Block, count, 4);
  config.topologies.front().block_sizes = {4, 8};
  return config;
}

TEST(Tree, UsesTheLowestAndFullestSwitchThatWillDo) {
  Site site(tree());
  site.submit("exclusive nodelist=n[1,5-6,9]");
  EXPECT_EQ(site.place(""), "n7");
  EXPECT_EQ(site.place("nodes=2"), "n[7-8]");
  EXPECT_EQ(site.place("nodes=4"), "n[13-16]");
  EXPECT_EQ(site.place("ntasks=7"), "n[13-16]");
  EXPECT_EQ(site.place("nodes=6"), "n[10-11,13-16]");
  EXPECT_EQ(site.place("nodes=9"), "n[2-4,7-8,13-16]");
  EXPECT_EQ(site.place("nodes=3 nodelist=n8"), "n[2,7-8]");
  EXPECT_EQ(site.place("nodes=2-99"), "n[2-4,7-8,10-16]");
  EXPECT_EQ(site.shares("nodelist=n10")[0].switches, "top.east.u2");
}

TEST(Tree, LooksBeyondTheFirstNodesForAWholeLeaf) {
  auto config = with_leaves(TopologyKind::Tree, 40, 4);
  std::vector<std::uint32_t> leaves(40);
  std::iota(leaves.begin(), leaves.end(), 0);
  join_switches(config, "top", leaves);
  Site site(config);
  for (int leaf = 0; leaf < 39; ++leaf) site.submit(format("exclusive nodelist=n{}", leaf * 4 + 1));
  EXPECT_EQ(site.place("nodes=4"), "n[157-160]");
}

TEST(Tree, AJobDoesNotSpanSeparateFabrics) {
  auto config = with_leaves(TopologyKind::Tree, 3, 2);
  config.topologies.front().units.pop_back();
  Site site(config);
  EXPECT_EQ(site.size("nodes=3"), "Requested node configuration is not available");
  EXPECT_EQ(site.place("nodelist=n5 ntasks=2"), "n5");
  EXPECT_EQ(site.size("nodelist=n[5-6]"), "Requested node configuration is not available");
}

TEST(Tree, SwitchesAreWaitedForUnlessTheyCanNeverBeHad) {
  Site site(tree());
  site.submit("exclusive nodelist=n[1,5,9] time=20");
  const auto holder = site.submit("exclusive nodelist=n13 time=10");
  EXPECT_EQ(site.place("nodes=5 switches=1"), "n[2-4,6-7]");
  EXPECT_EQ(site.place("nodes=7 switches=2"), "(Resources)");
  const auto tight = site.submit("nodes=4 switches=1");
  EXPECT_EQ(site.scheduler.waiting(tight, site.now).expected_nodes, "n[13-16]");
  site.end(holder);
  EXPECT_EQ(site.where(tight), "n[13-16]");
}

TEST(Blocks, AJobTakesNoMoreBlocksThanItsSizeCallsFor) {
  Site site(blocks());
  site.submit("exclusive nodelist=n1 time=10");
  site.submit("exclusive nodelist=n[5-6] time=30");
  site.submit("exclusive nodelist=n9 time=20");
  EXPECT_EQ(site.place("nodes=2"), "n[7-8]");
  EXPECT_EQ(site.place("nodes=6"), "n[10-11,13-16]");
  EXPECT_EQ(site.place("nodes=9"), "n[7-8,10-16]");
  site.submit("exclusive nodelist=n13 time=40");
  EXPECT_EQ(site.place("ntasks=8"), "(Resources)");
  const auto eight = site.submit("nodes=8 time=5");
  EXPECT_EQ(site.scheduler.waiting(eight, site.now).expected_start, kMorning + 30 * kMinute);
}

TEST(Blocks, SegmentsEachLieInOne) {
  Site site(blocks());
  site.submit("exclusive nodelist=n1");
  site.submit("exclusive nodelist=n[5-7]");
  EXPECT_EQ(site.place("nodes=4 segment=2"), "n[2-3,9-10]");
  EXPECT_EQ(site.place("nodes=6 segment=2"), "n[2-3,9-12]");
  EXPECT_EQ(site.place("nodes=6 segment=2 spread-segments"), "n[2-3,9-10,13-14]");
  EXPECT_EQ(site.place("nodes=6 segment=3 consolidate-segments"), "n[9-11,13-15]");
  EXPECT_EQ(site.place("nodes=2-16 segment=4"), "n[9-16]");
  EXPECT_EQ(site.place("nodes=12 segment=4"), "(Resources)");
  EXPECT_EQ(site.size("nodes=5 segment=2"), "the number of nodes must be a multiple of --segment");
}

TEST(Blocks, CanBeKeptForOneJob) {
  Site site(blocks(2));
  const auto small = site.submit("nodelist=n2 time=10");
  site.submit("nodelist=n5");
  const auto alone = site.submit("exclusive=topo nodelist=n1");
  EXPECT_EQ(site.scheduler.waiting(alone, site.now).expected_start, kMorning + 10 * kMinute);
  EXPECT_EQ(site.place("nodelist=n3 time=11"), "(Priority)");
  site.end(small);
  EXPECT_EQ(site.where(alone), "n1");
  const auto guest = site.submit("nodelist=n3");
  EXPECT_EQ(site.where(guest), "(Resources)");
  EXPECT_EQ(site.scheduler.load(2).cpus, 0U);
  EXPECT_FALSE(site.scheduler.load(2).exclusive_owner);
  site.end(alone);
  EXPECT_EQ(site.where(guest), "n3");
}

TEST(Blocks, ARequestForNoNodesIsOneForOne) {
  Site site(blocks());
  const auto start = site.scheduler.estimate(site.candidate({ask("nodes=0 segment=2")}), site.now);
  EXPECT_EQ(start.value().components[0].allocation.node_list, "n1");
}

}  // namespace
}  // namespace sluice::scheduler
