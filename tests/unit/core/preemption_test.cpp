#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <ranges>

#include "core/advance.h"
#include "core/cancel.h"
#include "core/configure.h"
#include "core/control.h"
#include "core/test_cluster.h"

namespace sluice::core {
namespace {

constexpr auto kCancel = PreemptAction::Cancel;
constexpr auto kRequeue = PreemptAction::Requeue;
constexpr auto kSuspend = PreemptAction::Suspend;

// Partitions main, mid and top, in rising tiers, over all nodes.
ClusterConfig tiers(std::uint32_t nodes, std::uint32_t cpus, PreemptAction action) {
  auto config = small_config(nodes, cpus);
  config.preemption = {.by_tier = true, .mode = {action, action == kSuspend}};
  for (const auto* name : {"mid", "top"}) {
    auto partition = config.partitions.back();
    partition.name = name;
    partition.is_default = false;
    ++partition.priority_tier;
    config.partitions.push_back(partition);
  }
  return config;
}

JobSpec job_in(std::string partition, std::uint32_t nodes = 1, std::uint32_t cpus = 1, std::string array = {}) {
  auto spec = batch_job({}, std::move(array));
  spec.partitions = std::move(partition);
  spec.resources = {.min_nodes = nodes, .max_nodes = nodes, .cpus_per_task = cpus};
  return spec;
}

void add(TestCluster& cluster, std::initializer_list<JobSpec> specs) {
  for (const auto& spec : specs) {
    ASSERT_TRUE(cluster.submit(spec));
    cluster.settle();
  }
}

void restart(TestCluster& cluster) {
  cluster.crash();
  const auto config = cluster.state().config;
  for (const auto& node : std::views::reverse(config->nodes)) {
    cluster.connect(node.name);
    cluster.settle();
  }
}

std::size_t count_in(TestCluster& cluster, JobState state) {
  cluster.settle();
  return std::ranges::count(cluster.records(), state, &JobRecord::state);
}

TEST(Victims, AreNoMoreThanNeeded) {
  TestCluster cluster(tiers(14, 1, kCancel));
  add(cluster, {job_in("main", 2), job_in("main", 4), job_in("main", 8), job_in("top", 8)});
  EXPECT_EQ(cluster.queue(), "1 R, 2 R, 3 PR, 4 R");
}

TEST(Victims, AreOfTheLowestTierAndThenTheSmallestOrYoungest) {
  for (const bool youngest : {false, true}) {
    auto config = tiers(4, 1, kCancel);
    config.preemption.youngest_first = youngest;
    TestCluster cluster(config);
    for (const auto& spec : {job_in("main"), job_in("main", 2), job_in("mid"), job_in("top")}) {
      add(cluster, {spec});
      cluster.pass(5);
    }
    EXPECT_EQ(cluster.queue(), youngest ? "1 R, 2 PR, 3 R, 4 R" : "1 PR, 2 R, 3 R, 4 R");
  }
}

TEST(Victims, OfAWideJobAreFewWhereNodesAreIdleOrPartlyNeeded) {
  TestCluster cluster(tiers(200, 4, kCancel));
  auto spec = job_in("main", 1, 1, "1-600");
  spec.resources.excluded_nodes = "n[151-200]";
  add(cluster, {spec, job_in("top", 190, 3)});
  EXPECT_EQ(count_in(cluster, JobState::Preempted), 140 * 3);
  EXPECT_EQ(cluster.records().back()->state, JobState::Running);
}

TEST(Victims, AreSparedForTheirExemptTimeOrPriority) {
  auto config = tiers(2, 1, kCancel);
  config.preemption.exempt_time = 60;
  config.preemption.exempt_priority = 10;
  TestCluster cluster(config);
  auto important = job_in("main");
  important.priority = 10;
  ASSERT_TRUE(cluster.submit(important, kRoot));
  add(cluster, {job_in("main"), job_in("top"), job_in("top")});
  EXPECT_EQ(next_wake_time(cluster.state()), cluster.state().now + 60);
  cluster.pass(59);
  EXPECT_EQ(cluster.queue(), "1 R, 2 R, 3 PD Resources, 4 PD Priority");
  cluster.pass(1);
  EXPECT_EQ(cluster.queue(), "1 R, 2 PR, 3 R, 4 PD Resources");
}

TEST(Victims, IncludeAllOfAHeterogeneousJobOrNone) {
  for (const auto* second : {"main", "top"}) {
    TestCluster cluster(tiers(2, 1, kCancel));
    ASSERT_TRUE(submit(cluster.state(), kAlice, false, {{job_in("main"), job_in(second)}, {"s"}, {"e"}}, {}));
    cluster.settle();
    add(cluster, {job_in("mid")});
    EXPECT_EQ(cluster.queue(), second[0] == 'm' ? "1+0 PR, 1+1 PR, 3 R" : "1+0 R, 1+1 R, 3 PD Resources");
  }
}

TEST(Victims, AreNotChosenWhileAnIdleNodeMayReturn) {
  TestCluster cluster(tiers(2, 1, kCancel));
  add(cluster, {job_in("main")});
  cluster.crash();
  cluster.connect("n1");
  add(cluster, {job_in("top")});
  EXPECT_EQ(cluster.queue(), "1 R, 2 PD Resources");
  cluster.pass(30);
  EXPECT_EQ(cluster.queue(), "1 PR, 2 R");
}

TEST(Grace, KeepsTheRoomThroughARestartAndAReconfiguration) {
  auto config = tiers(3, 1, kRequeue);
  config.partitions[0].grace_time = 100;
  TestCluster cluster(config);
  add(cluster, {job_in("main"), job_in("main"), job_in("main"), job_in("top", 2), job_in("main")});
  cluster.exit("3");
  const auto* const waiting = "1 R, 2 R, 3 PD Resources, 4 PD Resources, 5 PD Priority";
  EXPECT_EQ(cluster.queue(), waiting);
  cluster.pass(50);
  restart(cluster);
  EXPECT_EQ(cluster.queue(), waiting);
  ASSERT_TRUE(reconfigure(cluster.state(), config, ""));
  cluster.pass(49);
  EXPECT_EQ(cluster.queue(), waiting);
  cluster.pass(1);
  EXPECT_EQ(cluster.queue(), "1 R, 2 PD Resources, 3 PD Priority, 4 R, 5 PD Priority");
  EXPECT_FALSE(cluster.records("1").front()->preempted);
}

TEST(Grace, RunsForAllTasksOfAnArrayAtOnce) {
  auto config = tiers(4, 1, kCancel);
  config.partitions[0].grace_time = 100;
  TestCluster cluster(config);
  add(cluster, {job_in("main", 1, 1, "1-4"), job_in("top", 1, 1, "1-3")});
  cluster.pass(100);
  EXPECT_EQ(count_in(cluster, JobState::Preempted), 3);
  EXPECT_EQ(count_in(cluster, JobState::Running), 4);
}

TEST(Grace, OfOneVictimServesSeveralJobs) {
  auto config = tiers(2, 2, kCancel);
  config.partitions[0].grace_time = 100;
  TestCluster cluster(config);
  add(cluster, {job_in("main", 1, 2), job_in("main", 1, 2), job_in("top"), job_in("top")});
  cluster.pass(100);
  EXPECT_EQ(cluster.queue(), "1 R, 2 PR, 3 R, 4 R");
}

TEST(Suspending, KeepsTheCpusFromLowerTiersAndStopsTheClock) {
  TestCluster cluster(tiers(1, 3, kSuspend));
  auto low = job_in("main", 1, 3);
  low.time_limit = 60;
  add(cluster, {low, job_in("top"), job_in("main"), job_in("mid", 1, 2)});
  cluster.pass(100);
  restart(cluster);
  EXPECT_EQ(cluster.queue(), "1 S, 2 R, 3 PD Resources, 4 R");
  cluster.exit("2");
  EXPECT_EQ(cluster.queue("1"), "1 S");
  cluster.exit("4");
  cluster.pass(59);
  EXPECT_EQ(cluster.queue("1,3"), "1 R, 3 PD Resources");
}

TEST(Suspending, ByAnAdministratorIsNotUndone) {
  TestCluster cluster(tiers(1, 1, kSuspend));
  add(cluster, {job_in("main"), job_in("top")});
  EXPECT_EQ(cluster.run(control_jobs(cluster.state(), kRoot, {JobVerb::Suspend, jobs_named("1")})), std::nullopt);
  cluster.exit("2");
  EXPECT_EQ(cluster.queue("1"), "1 S");
}

TEST(Suspending, EndsWhenGangIsTurnedOff) {
  TestCluster cluster(tiers(1, 1, kSuspend));
  add(cluster, {job_in("main"), job_in("top")});
  ASSERT_TRUE(reconfigure(cluster.state(), tiers(1, 1, kRequeue), ""));
  EXPECT_EQ(cluster.queue(), "1 R, 2 R");
}

TEST(Gang, JobsOnOneCpuTakeEqualTurns) {
  auto config = small_config(1, 1);
  config.preemption.mode.gang = true;
  config.partitions[0].over_subscribe = OverSubscribe::Force;
  config.partitions[0].jobs_per_resource = 3;
  TestCluster cluster(config);
  add(cluster, {batch_job(), batch_job(), batch_job(), batch_job()});
  for (const auto* turn : {"1 R, 2 S, 3 S", "1 S, 2 R, 3 S", "1 S, 2 S, 3 R", "1 R, 2 S, 3 S"}) {
    cluster.pass(29);
    EXPECT_EQ(cluster.queue("1,2,3"), turn);
    cluster.pass(1);
  }
  cluster.exit("2");
  EXPECT_EQ(cluster.queue(), "1 S, 2 CD, 3 R, 4 S");
}

// The CPUs of each node that the jobs which `counts` leave free.
template <class Counts>
std::vector<int> free_cpus(TestCluster& cluster, const std::vector<JobPtr>& jobs, Counts counts) {
  const auto& config = *cluster.state().config;
  std::vector<int> free(config.nodes.size(), static_cast<int>(config.nodes[0].cpus));
  for (const auto& job : jobs) {
    if (job->state != JobState::Running || !counts(*job)) continue;
    for (const auto& share : job->allocation.shares)
      free[*find_node(config, share.node)] -= static_cast<int>(share.cpus);
  }
  return free;
}

bool fits(const std::vector<int>& free, const Resources& asked) {
  return std::ranges::count_if(free, [&](int cpus) { return cpus >= static_cast<int>(asked.cpus_per_task); }) >=
         asked.min_nodes;
}

TEST(Properties, EveryVictimIsNeededAndOfALowerTier) {
  for (std::uint32_t seed = 0; seed < 30 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const auto roll = [&](std::uint32_t most) { return static_cast<std::uint32_t>(1 + random() % most); };
    TestCluster cluster(tiers(5, 4, kCancel));
    const auto tier_of = [&](const JobRecord& job) {
      return find_partition(*cluster.state().config, job.spec->partitions)->priority_tier;
    };
    for (int round = 0; round < 40; ++round) {
      const auto before = cluster.records();
      add(cluster, {job_in(cluster.state().config->partitions[roll(roll(3)) - 1].name, roll(roll(4)), roll(4))});
      const auto job = cluster.records().back();
      const auto& asked = job->spec->resources;
      std::set<JobKey> victims;
      for (const auto& old : before) {
        if (old->state != JobState::Running || cluster.state().jobs.at(old->key)->state == old->state) continue;
        victims.insert(old->key);
        ASSERT_LT(tier_of(*old), tier_of(*job));
      }
      ASSERT_EQ(
          job->state == JobState::Running,
          fits(free_cpus(cluster, before, [&](const auto& other) { return tier_of(other) >= tier_of(*job); }), asked));
      for (const auto spared : victims) {
        const auto stays = [&](const JobRecord& other) { return other.key == spared || !victims.contains(other.key); };
        ASSERT_FALSE(fits(free_cpus(cluster, before, stays), asked));
      }
      if (job->state == JobState::Pending || roll(4) == 1)
        cluster.run(cancel(cluster.state(), kRoot, {jobs_named(display_id(*job))}));
      cluster.settle();
    }
  }
}

TEST(Properties, NoCpuRunsTwoJobsAndAllFinishThroughRestarts) {
  for (std::uint32_t seed = 0; seed < 24 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const auto roll = [&](std::uint32_t most) { return static_cast<std::uint32_t>(1 + random() % most); };
    auto config = tiers(4, 3, kSuspend);
    config.preemption.exempt_time = Seconds{seed % 2} * 25;
    for (auto& partition : config.partitions) {
      partition.preempt_mode = {static_cast<PreemptAction>(roll(3))};
      partition.grace_time = Seconds{roll(2) - 1} * 15;
      partition.over_subscribe = OverSubscribe::Force;
      partition.jobs_per_resource = roll(2);
    }
    TestCluster cluster(config);
    for (int round = 0; round < 30 || count_in(cluster, JobState::Running) > 0; ++round) {
      ASSERT_LT(round, 2000);
      auto spec = job_in(config.partitions[roll(3) - 1].name, roll(3), roll(3), roll(5) == 1 ? "1-3" : "");
      spec.time_limit = Seconds{roll(2)} * 60;
      if (round < 30) add(cluster, {spec});
      if (roll(15) == 1) restart(cluster);
      cluster.pass(roll(20));
      std::set<std::pair<std::string, std::uint32_t>> busy;
      for (const auto& job : cluster.records()) {
        for (const auto& share : job->allocation.shares) {
          if (job->state != JobState::Running) continue;
          share.cpu_ids.for_each([&](std::uint32_t cpu) { ASSERT_TRUE(busy.emplace(share.node, cpu).second); });
        }
      }
    }
    for (const auto& job : cluster.records()) EXPECT_TRUE(is_finished(*job)) << display_id(*job);
  }
}

}  // namespace
}  // namespace sluice::core
