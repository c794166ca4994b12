#include <gtest/gtest.h>

#include "base/text.h"
#include "scheduler/site.h"

namespace sluice::scheduler {
namespace {

constexpr auto kNoSuchGres = "Requested node configuration is not available";

// n1 has none. n2 and n3 have two a100 on their first socket and two t4 on their second, each with four shards.
ClusterConfig with_gpus() {
  auto config = cluster({{.count = 3, .cores = 4, .sockets = 2, .memory = 8000}});
  config.gres_types = {"gpu", "shard", "scratch", "lustre"};
  auto& layout = config.gres_layouts.emplace_back();
  for (const auto& [name, count] : {std::pair<std::string, std::uint64_t>{"gpu", 1}, {"shard", 4}}) {
    for (std::uint32_t gpu = 0; gpu < 4; ++gpu) {
      layout.push_back(
          {name, gpu < 2 ? "a100" : "t4", count, count, gpu, IndexSet::range(gpu / 2 * 4, gpu / 2 * 4 + 3)});
    }
  }
  layout.push_back({.name = "scratch", .count = 100});
  layout.push_back({.name = "lustre", .count = 4, .never_used_up = true});
  config.nodes[1].gres_layout = config.nodes[2].gres_layout = 1;
  return config;
}

// "n2 0-1 gpu:a100:1(IDX:0)" for each node, or the refusal.
std::string given(Site& site, std::string_view options) {
  if (!site.scheduler.check(site.choice(ask(options)))) return site.size(options);
  if (auto place = site.place(options); place.starts_with('(')) return place;
  std::vector<std::string> pieces;
  for (const auto& share : site.shares(options)) {
    pieces.push_back(format("{} {} {}", share.node, share.cpu_ids.to_string(), describe_held_gres(share.gres)));
  }
  return join(pieces, "; ");
}

TEST(Gres, ComeByNodeJobSocketAndTask) {
  Site site(with_gpus());
  for (const auto& [options, expected] : std::initializer_list<std::pair<std::string_view, std::string_view>>{
           {"gres=gpu", "n2 0 gpu:a100:1(IDX:0)"},
           {"gres=gpu:0", "n1 0 "},
           {"gres=gpu:T4:1 cpus-per-task=2", "n2 4-5 gpu:t4:1(IDX:2)"},
           {"gres=gpu:a100:1,gpu:t4:2,scratch:5", "n2 0 gpu:a100:1(IDX:0),gpu:t4:2(IDX:2-3),scratch:5"},
           {"gres-per-job=gpu:5", "n2 0 gpu:a100:2(IDX:0-1),gpu:t4:2(IDX:2-3); n3 0 gpu:a100:1(IDX:0)"},
           {"gres-per-job=gpu:2 nodes=2", "n2 0 gpu:a100:1(IDX:0); n3 0 gpu:a100:1(IDX:0)"},
           {"gres-per-job=gpu:t4:3", "n2 4 gpu:t4:2(IDX:2-3); n3 4 gpu:t4:1(IDX:2)"},
           {"gres-per-job=gpu:4 gres=gpu:2", "n2 0 gpu:a100:2(IDX:0-1); n3 0 gpu:a100:2(IDX:0-1)"},
           {"gres-per-job=gpu:t4:2 gres-per-task=gpu=1", "n2 4-5 gpu:t4:2(IDX:2-3)"},
           {"gres-per-socket=gpu:1 sockets-per-node=2 ntasks=2", "n2 0,4 gpu:a100:1(IDX:0),gpu:t4:1(IDX:2)"},
           {"gres-per-task=gpu:t4=1 ntasks=3", "n2 4-5 gpu:t4:2(IDX:2-3); n3 4 gpu:t4:1(IDX:2)"},
           {"exclusive gres=gpu", "n2 0-7 gpu:a100:2(IDX:0-1),gpu:t4:2(IDX:2-3),scratch:100"},
           {"gres=gpu:5", kNoSuchGres},
           {"gres=gpu:h100:1", kNoSuchGres},
           {"gres-per-job=gpu:6 ntasks=1", kNoSuchGres},
           {"gres=fpga", "Invalid generic resource (gres) specification"},
           {"gres=gpu:1,shard:1", "gpu and shard exclude each other"},
           {"gres=gpu:1,gpu:t4:1", "gpu is asked for both with and without a type"},
           {"gres-per-job=gpu:1 nodes=2", "Failed to validate job spec, --gpus < -N"},
           {"ntasks=3 ntasks-per-gpu=2",
            "Failed to validate job spec, -n/--ntasks has to be a multiple of --ntasks-per-gpu."},
           {"mem-per-gpu=1", "--mem-per-gpu needs GPUs"}}) {
    EXPECT_EQ(given(site, options), expected) << options;
  }
}

TEST(Gres, CpusMemoryAndTasksFollowGpus) {
  Site site(with_gpus());
  EXPECT_EQ(site.size("gres-per-job=gpu:2 cpus-per-gpu=3"), "n2 cpus=6 tasks=6");
  EXPECT_EQ(site.size("gres-per-job=gpu:3 cpus-per-gpu=4 ntasks=2"), "n[2-3] cpus=8,4 tasks=1,1");
  EXPECT_EQ(site.size("gres-per-job=gpu:3 ntasks-per-gpu=3"), "n[2-3] cpus=6,3 tasks=6,3");
  EXPECT_EQ(given(site, "ntasks=4 ntasks-per-gpu=2"), "n2 0-3 gpu:a100:2(IDX:0-1)");
  const auto shares = site.shares("gres-per-job=gpu:3 mem-per-gpu=3000");
  EXPECT_EQ(std::pair(shares.at(0).memory, shares.at(1).memory), std::pair(Megabytes{6000}, Megabytes{3000}));
}

TEST(Gres, BindingIsPreferredOrEnforced) {
  Site site(with_gpus());
  EXPECT_EQ(given(site, "gres=gpu cpus-per-task=6"), "n2 0-5 gpu:a100:1(IDX:0)");
  EXPECT_EQ(given(site, "gres=gpu cpus-per-task=6 enforce-binding"), kNoSuchGres);
  EXPECT_EQ(given(site, "gres=gpu:2 cpus-per-task=6 enforce-binding"), "n2 0-2,4-6 gpu:a100:1(IDX:0),gpu:t4:1(IDX:2)");
  site.submit("nodes=3 cpus-per-task=4");
  EXPECT_EQ(given(site, "gres=gpu"), "n2 4 gpu:t4:1(IDX:2)");
  EXPECT_EQ(given(site, "gres=gpu:a100:1"), "n2 4 gpu:a100:1(IDX:0)");
  EXPECT_EQ(given(site, "gres=gpu:a100:1 enforce-binding"), "(Resources)");
}

TEST(Gres, LinkedGpusGoTogether) {
  auto config = with_gpus();
  config.gres_layouts[1][0].links = {0, 0, 0, 2};
  Site site(config);
  EXPECT_EQ(given(site, "gres=gpu:2"), "n2 0 gpu:a100:1(IDX:0),gpu:t4:1(IDX:3)");
}

TEST(Gres, RestrictedCoresGoOnlyWithTheirGpu) {
  auto config = with_gpus();
  config.nodes[1].restricted_cores_per_gpu = 1;
  Site site(config);
  EXPECT_EQ(given(site, "nodelist=n2 cpus-per-task=4"), "n2 2-3,6-7 ");
  EXPECT_EQ(given(site, "nodelist=n2 cpus-per-task=5"), kNoSuchGres);
  EXPECT_EQ(given(site, "nodelist=n2 cpus-per-task=5 gres=gpu:t4:1"), "n2 2-4,6-7 gpu:t4:1(IDX:2)");
}

TEST(Gres, AGpuIsSharedOrGivenWhole) {
  Site site(with_gpus());
  site.scheduler.set_usable(2, false);
  site.submit("gres=gpu");
  const auto sharer = site.submit("gres=shard:3");
  EXPECT_EQ(given(site, "gres=shard:1"), "n2 2 shard:a100:1(IDX:1)");
  EXPECT_EQ(given(site, "gres=shard:2"), "n2 4 shard:t4:2(IDX:2)");
  EXPECT_EQ(given(site, "gres=shard:5"), kNoSuchGres);
  EXPECT_EQ(given(site, "gres-per-task=shard=3 ntasks=2"), "n2 4-5 shard:t4:6(IDX:2-3)");
  EXPECT_EQ(given(site, "gres-per-task=shard:t4=1 ntasks=2 one-task-per-sharing"), "n2 4-5 shard:t4:2(IDX:2-3)");
  EXPECT_EQ(describe_held_gres(site.scheduler.load(1).gres),
            "gpu:a100:1(IDX:0),gpu:t4:0(IDX:N/A),shard:a100:3(IDX:1),shard:t4:0(IDX:N/A),scratch:0,lustre:0");
  const auto whole = site.submit("gres=gpu:a100:1");
  EXPECT_EQ(site.where(whole), "(Resources)");
  site.end(sharer);
  EXPECT_EQ(site.where(whole), "n2");
}

TEST(Gres, CountsAreUsedUpUnlessTheySayOtherwise) {
  Site site(with_gpus());
  site.submit("nodes=2 gres=scratch:60,lustre:4");
  EXPECT_EQ(site.place("gres=scratch:41"), "(Resources)");
  EXPECT_EQ(site.place("gres=scratch:40,lustre:4"), "n2");
}

TEST(Gres, ArePromisedAndKeptWhileSuspended) {
  Site site(with_gpus());
  auto& holder = site.running[site.submit("nodes=2 gres=gpu:3 time=10")];
  const auto top = site.submit("gres-per-job=gpu:8 time=10");
  EXPECT_EQ(site.scheduler.waiting(top, site.now).expected_start, kMorning + 10 * kMinute);
  EXPECT_EQ(site.place("gres=shard:1 time=11"), "(Priority)");
  EXPECT_EQ(site.place("gres=gpu time=10"), "n2");
  EXPECT_EQ(site.place("nodelist=n2"), "n2");
  holder.state = JobState::Suspended;
  site.scheduler.occupy(holder);
  EXPECT_TRUE(site.run().empty());
}

}  // namespace
}  // namespace sluice::scheduler
