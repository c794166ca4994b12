// Preemption, GPUs, blocks, licenses and reservations, all at once.
#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <random>
#include <set>

#include "core/reserving.h"

namespace sluice::core {
namespace {

constexpr std::uint32_t kLicenses = 3;

// Two blocks of two nodes, each with two GPUs of two shards, and partitions main, mid and top in rising tiers.
ClusterConfig everything(std::mt19937& random) {
  auto config = small_config(4, 4);
  config.licenses = define_licenses(format("a:{}", kLicenses)).value();
  config.gres_types = {"gpu", "shard"};
  config.gres_layouts.push_back(
      {{"gpu", "", 1, 1, 0}, {"gpu", "", 1, 1, 1}, {"shard", "", 2, 2, 0}, {"shard", "", 2, 2, 1}});
  for (auto& node : config.nodes) node.gres_layout = 1;
  config.topologies.front() = {"default", TopologyKind::Block, {{"b1", {0, 1}}, {"b2", {2, 3}}}, {2, 4}};
  config.preemption = {.by_tier = true, .mode = {PreemptAction::Suspend, true}};
  for (const auto* name : {"mid", "top"}) {
    auto partition = config.partitions.back();
    partition.name = name;
    partition.is_default = false;
    ++partition.priority_tier;
    config.partitions.push_back(partition);
  }
  for (auto& partition : config.partitions) {
    partition.preempt_mode = {static_cast<PreemptAction>(1 + random() % 3)};
    partition.grace_time = static_cast<Seconds>(random() % 2) * 15;
  }
  return config;
}

JobSpec any_job(std::mt19937& random) {
  const auto pick = [&]<class T>(std::initializer_list<T> values) { return values.begin()[random() % values.size()]; };
  auto spec = ReservingCluster::job(
      {pick({1, 2}), pick({"", "", "a", "a:2"}), pick({"", "", "", "", "r"}), pick({1U, 1U, 2U, 3U})});
  spec.partitions = pick({"main", "main", "mid", "top"});
  spec.resources.cpus_per_task = pick({1U, 2U, 4U});
  spec.resources.tres_per_node = pick({"", "gres/gpu", "gres/gpu:2", "gres/shard"});
  if (random() % 10 == 0) spec.resources.sharing = Sharing::ExclusiveTopo;
  return spec;
}

void expect_nothing_given_twice(ReservingCluster& cluster) {
  std::set<std::pair<std::string, std::uint32_t>> cpus;
  std::map<std::pair<std::string, std::uint32_t>, std::uint64_t> halves;  // Of each GPU.
  std::uint32_t licenses = 0;
  for (const auto& job : cluster.records()) {
    if (!is_active(job->state)) continue;
    for (const auto& held : job->allocation.licenses) licenses += held.count;
    for (const auto& share : job->allocation.shares) {
      for (const auto& gres : share.gres) {
        const std::pair device(share.node, gres.device.value_or(0));
        EXPECT_LE(halves[device] += gres.count * 2 / gres.whole, 2U);
      }
      if (job->state != JobState::Running) continue;
      share.cpu_ids.for_each([&](std::uint32_t cpu) { EXPECT_TRUE(cpus.emplace(share.node, cpu).second); });
    }
  }
  EXPECT_LE(licenses, kLicenses);
}

// The reservation has the first two CPUs and the first GPU of n4.
void expect_bounds_kept(const JobRecord& job) {
  const auto& shares = job.allocation.shares;
  const bool inside = !job.allocation.reservation.empty();
  if (shares.size() == 2) {
    EXPECT_TRUE(job.allocation.node_list == "n[1-2]" || job.allocation.node_list == "n[3-4]");
  }
  for (const auto& share : shares) {
    const bool on_n4 = share.node == "n4";
    share.cpu_ids.for_each([&](std::uint32_t cpu) { EXPECT_EQ(on_n4 && cpu < 2, inside); });
    for (const auto& gres : share.gres) EXPECT_EQ(on_n4 && gres.device == 0U, inside);
  }
}

TEST(Combined, NothingIsGivenTwiceNoBoundIsPassedAndAllJobsFinish) {
  for (std::uint32_t seed = 0; seed < 16 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const auto config = everything(random);
    ReservingCluster cluster(config);
    ASSERT_EQ(cluster.create("r", "Duration=6000 Nodes=n4 TRES=cpu=2,gres/gpu=1,license/a=1 Users=alice"), "n4");
    const auto is_done = [&] {
      return std::ranges::all_of(cluster.records(), [](const auto& job) { return is_finished(*job); });
    };
    for (int round = 0; round < 30 || !is_done(); ++round) {
      ASSERT_LT(round, 1000) << cluster.queue();
      const auto spec = any_job(random);
      // The reservation leaves no block to have alone but the first, and too few cores of n4.
      const bool may_run = spec.resources.sharing != Sharing::ExclusiveTopo ||
                           (spec.resources.reservation.empty() && spec.resources.min_nodes < 3);
      const auto submitted = round < 30 && may_run && cluster.submit(spec).has_value();
      if (submitted) cluster.settle();
      if (random() % 15 == 0) {
        cluster.crash();
        for (const auto& node : config.nodes) cluster.connect(node.name);
      }
      cluster.pass(static_cast<Seconds>(1 + random() % 20));
      expect_nothing_given_twice(cluster);
      for (const auto& job : cluster.records()) {
        if (is_active(job->state)) expect_bounds_kept(*job);
      }
    }
  }
}

}  // namespace
}  // namespace sluice::core
